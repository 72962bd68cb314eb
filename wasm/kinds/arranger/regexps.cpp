#include "crosstally/kinds/arranger/regexps.hpp"

#include "crosstally/filter/loose.hpp"
#include "crosstally/reply/bucket_list.hpp"

namespace crosstally::arranger {
namespace {

// Arranger turns the first `*` (in later versions, each) into `.*`. So an expression holds exactly
// one, to no effect, and spells a literal star as "between `)` and `+`, but neither".
constexpr std::string_view regexp_mark = "(*){0}";
constexpr std::string_view regexp_star = "([)-+]&[^)+])";
constexpr std::string_view regexp_any_run = ".{0,}";

std::string regexp_of_glob(std::string_view glob, bool is_caseless = false) {
  std::string regexp;
  for (std::size_t i = 0; i < glob.size(); ++i) {
    if (glob[i] == '*' || (is_caseless && glob[i] == '?')) {
      regexp += glob[i] == '*' ? regexp_any_run : ".";
      continue;
    }
    if (glob[i] == '\\' && i + 1 < glob.size()) ++i;
    const char c = glob[i];
    if (c == '*') {
      regexp += regexp_star;
    } else if (is_caseless && is_letter(c)) {
      regexp += {'[', c, static_cast<char>(c ^ 0x20), ']'};
    } else {
      if (is_ascii(c) && !is_letter(c) && !is_digit(c)) regexp += '\\';
      regexp += c;
    }
  }
  return regexp;
}

// The `()` lets a value be empty.
std::string literal_regexp(std::string_view value) {
  return regexp_of_glob(escape_glob(value)) + "()";
}

// The condition that a stored value has a character of `character_class` where `value` has its
// first one.
std::string same_class(std::string_view value, bool (*is_member)(char),
                       std::string_view character_class) {
  const auto member = std::ranges::find_if(value, is_member);
  if (member == value.end()) return {};
  const auto before =
      std::count_if(value.begin(), member, [](char c) { return !is_continuation(c); });
  return concat({"&.{", format_count(before), "}", character_class, regexp_any_run});
}

// Whether a capital outside ASCII stands beside a small letter, as in "École".
bool mixes_cases_beyond_ascii(std::string_view value) {
  bool has_capital = false;
  bool has_small = false;
  while (!value.empty()) {
    const std::string_view character = value.substr(0, character_length(value));
    value.remove_prefix(character.size());
    const bool is_capital = fold_case(character) != character;
    has_capital |= is_capital && !is_ascii(character[0]);
    has_small |= !is_capital && (is_letter(character[0]) || !is_ascii(character[0]));
  }
  return has_capital && has_small;
}

// A normalizer rewrites the letters of an expression too. It leaves a class alone whose ends are
// the characters just outside the alphabet.
std::string unnormalized_regexp(std::string_view value) {
  constexpr auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  constexpr auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  constexpr auto is_beyond_ascii = [](char c) { return !is_ascii(c); };
  std::string regexp = concat({literal_regexp(value), same_class(value, is_capital, "[\\@-\\[]"),
                               same_class(value, is_small, "[`-\\{]"),
                               same_class(value, is_beyond_ascii, "[^!-\\~]")});
  // Lowercased, this reads "the value, but not the value".
  if (mixes_cases_beyond_ascii(value)) {
    regexp += concat({"&~(", literal_regexp(fold_case(value)), ")"});
  }
  return regexp;
}

}  // namespace

bool is_misread_as_special(std::string_view value) {
  return has(value, "*") || has(value, "set_id:") || has(value, missing_key);
}

std::string pattern_regexp(std::string_view glob) {
  return concat({regexp_of_glob(glob), regexp_mark});
}

std::string caseless_regexp(std::string_view glob) {
  return concat({regexp_of_glob(glob, true), regexp_mark});
}

Strings loose_value_regexps(const Strings& values, bool wants_others) {
  Strings regexps = loose_regexps(values, regexp_star);
  for (std::string& regexp : regexps) {
    regexp = concat({wants_others ? "(~(" : "((", regexp, "))", regexp_mark});
  }
  return regexps;
}

Strings value_regexps(const Strings& values, bool defeats_normalizer) {
  // For the brackets, the mark, and the `.` that Arranger adds to it.
  constexpr std::size_t room = longest_regexp - regexp_mark.size() - 3;
  Strings regexps;
  for (const std::string& value : values) {
    const std::string choice =
        defeats_normalizer ? unnormalized_regexp(value) : literal_regexp(value);
    if (regexps.empty() || regexps.back().size() + choice.size() >= room) {
      regexps.push_back(choice);
    } else {
      regexps.back().append("|").append(choice);
    }
  }
  for (std::string& regexp : regexps) regexp = concat({"(", regexp, ")", regexp_mark});
  return regexps;
}

std::string last_digit_regexp(std::string_view digits) {
  return concat({"(", regexp_any_run, "[", digits, "])", has(digits, "0") ? "?" : "", "[^0-9]{0,}",
                 regexp_mark});
}

std::string any_value_regexp() { return concat({"(.{1,}&~(\\ ))", regexp_mark}); }

}  // namespace crosstally::arranger
