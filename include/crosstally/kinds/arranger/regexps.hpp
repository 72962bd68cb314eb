// Arranger reads an `in` value that holds `*` as a Lucene regular expression. These are such
// values.
#pragma once

#include "crosstally/base/text.hpp"

namespace crosstally::arranger {

// An index refuses a longer expression, unless its operator allows more.
inline constexpr std::size_t longest_regexp = 1'000;

// Whether Arranger would take this value for an expression, a stored set or the missing bucket.
bool is_misread_as_special(std::string_view value);

// Matches what fits a glob that has no `?`.
std::string pattern_regexp(std::string_view glob);

// Matches what fits a glob, whatever the case of its ASCII letters.
std::string caseless_regexp(std::string_view glob);

// Expressions that together match these values, each as long as an index allows. With
// `defeats_normalizer`, "Female" does not match the "female" of an index that lowercases.
Strings value_regexps(const Strings& values, bool defeats_normalizer);

// Matches the values whose last digit is one of these. A value without a digit goes with 0.
std::string last_digit_regexp(std::string_view digits);

// Matches any ordinary value, but only if the node reads all the syntax that is used here.
std::string any_value_regexp();

// Expressions that together fit the values that loosely match `values`, or else all others.
Strings loose_value_regexps(const Strings& values, bool wants_others);

}  // namespace crosstally::arranger
