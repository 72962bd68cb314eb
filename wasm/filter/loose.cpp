#include "crosstally/filter/loose.hpp"

#include <array>

namespace crosstally {
namespace {

constexpr auto outer_blanks = std::to_array<std::string_view>({" ", "\t", "\r", "\n", "\u00A0"});
constexpr std::string_view any_blanks = "[ \t\r\n\u00A0]{0,}";

// Letters that are neither the small form nor the capital of the letter that they fold to.
constexpr std::string_view third_forms = "\u0130\u0131\u017F\u00B5\u03C2\u1E9E\u2126\u212A\u212B";

// Lucene takes 1,000 characters. The rest is for the blanks, and for what a kind adds.
constexpr std::size_t longest_choice = 940;
constexpr std::string_view longest_star = "................";

std::string_view take_character(std::string_view& text) {
  const std::string_view character = text.substr(0, character_length(text));
  text.remove_prefix(character.size());
  return character;
}

std::string character_regexp(std::string_view folded, std::string_view star) {
  if (folded == "*") return std::string(star);
  if (has("\\.+?()|[]{}^$", folded)) return concat({"\\", folded});
  // Only Lucene gives these a meaning, and Go would refuse some of them after a backslash.
  if (has("\"#@&<>~", folded)) return concat({"[", folded, "]"});
  std::string forms = upper_case(folded);
  if (forms == folded || fold_case(forms) != folded) forms.clear();
  for (std::string_view rest = third_forms; !rest.empty();) {
    const std::string_view form = take_character(rest);
    if (form != folded && fold_case(form) == folded) forms += form;
  }
  return forms.empty() ? std::string(folded) : concat({"[", folded, forms, "]"});
}

}  // namespace

std::string loose_form(std::string_view value) {
  for (std::size_t before = 0; std::exchange(before, value.size()) != value.size();) {
    for (const std::string_view blank : outer_blanks) {
      if (value.starts_with(blank)) value.remove_prefix(blank.size());
      if (value.ends_with(blank)) value.remove_suffix(blank.size());
    }
  }
  return fold_case(value);
}

Strings usual_spellings(std::string_view value) {
  const std::string small = loose_form(value);
  const std::size_t first = small.empty() ? 0 : character_length(small);
  Strings spellings{std::string(value), small, upper_case(small),
                    upper_case(small.substr(0, first)) + small.substr(first)};
  sort_unique(spellings);
  return spellings;
}

Strings loose_regexps(const Strings& values, std::string_view star) {
  Strings regexps;
  for (const std::string& value : values) {
    const std::string folded = loose_form(value);
    std::string choice = folded.empty() ? "()" : "";
    for (std::string_view rest = folded; !rest.empty();) {
      choice += character_regexp(take_character(rest), star);
    }
    if (regexps.empty() || regexps.back().size() + choice.size() >= longest_choice) {
      regexps.push_back(std::move(choice));
    } else {
      regexps.back().append("|").append(choice);
    }
  }
  for (std::string& regexp : regexps) regexp = concat({any_blanks, "(", regexp, ")", any_blanks});
  return regexps;
}

bool fit_one_regexp(const Strings& values) {
  const Strings regexps = loose_regexps(values, longest_star);
  return regexps.size() == 1 && regexps[0].size() < longest_choice + 2 * any_blanks.size() + 2;
}

}  // namespace crosstally
