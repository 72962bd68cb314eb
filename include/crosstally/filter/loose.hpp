// Values match loosely when they differ only in case and in the blanks around them.
#pragma once

#include "crosstally/base/text.hpp"

namespace crosstally {

// Equal for values that match loosely.
std::string loose_form(std::string_view value);

// For a node that compares only to the letter: as given, small, in capitals, and with one capital.
Strings usual_spellings(std::string_view value);

// Regular expressions, one of which fits any value that loosely matches one of `values`. Lucene and
// Go read them alike, and each is within Lucene's limit on length. They hold no `*` but in `star`,
// which stands for that character.
Strings loose_regexps(const Strings& values, std::string_view star = "\\*");

// Whether `loose_regexps` gives one expression, whatever the star.
bool fit_one_regexp(const Strings& values);

}  // namespace crosstally
