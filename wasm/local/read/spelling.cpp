#include "crosstally/local/spelling.hpp"

#include "crosstally/base/dates.hpp"
#include "crosstally/base/text.hpp"

namespace crosstally::local {
namespace {

constexpr std::string_view no_break_space = "\u00A0";

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  constexpr std::size_t longest = 5;
  return text.size() <= longest && is_among(fold_case(text), words);
}

// Splits off the leading characters that pass the test.
std::string_view take_while(std::string_view& text, bool (*test)(char)) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

std::string in_ascii(std::string_view text) {
  std::string plain(text);
  if (std::ranges::all_of(text, is_ascii)) return plain;
  plain = replace_all(replace_all(plain, no_break_space, " "), "\u202F", " ");
  for (char digit = 0; digit < 10 && has(plain, "\xEF\xBC"); ++digit) {
    const std::string full_width = {'\xEF', '\xBC', static_cast<char>('\x90' + digit)};
    plain = replace_all(plain, full_width, format_count(digit));
  }
  plain = replace_all(plain, "\uFF0E", ".");
  return replace_all(replace_all(plain, "\u2212", "-"), "\u2019", "'");
}

// Accountants write -5 as (5) or 5-.
bool is_negative_by_accountant(std::string_view text) {
  return text.ends_with('-') || (text.starts_with('(') && text.ends_with(')'));
}

// Without a currency sign, and with a minus in front.
std::string bare_number(std::string_view text) {
  std::string bare = in_ascii(text);
  if (const std::string_view sign = currency_sign(bare); !sign.empty()) {
    bare = std::string(trim(bare.erase(bare.find(sign), sign.size())));
  }
  if (!is_negative_by_accountant(bare)) return bare;
  const std::size_t skipped = bare.ends_with(')') ? 1 : 0;
  return "-" + bare.substr(skipped, bare.size() - skipped - 1);
}

// The position, from 1, of the name that `word` is or abbreviates. 0 for none.
int position_among(std::string_view word, std::initializer_list<std::string_view> names) {
  const auto* found =
      std::ranges::find_if(names, [&](auto name) { return name.starts_with(word); });
  return word.size() < 3 || found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

std::string two_digits(std::string_view digits) {
  return concat({digits.size() == 1 ? "0" : "", digits});
}

// From lower-case text to yyyy-mm-dd, which may still be no real day.
std::optional<std::string> iso_day(std::string_view text, bool day_first) {
  day_first = day_first || has(text, ".");
  std::vector<std::string_view> numbers;
  int month = 0;
  while (!text.empty()) {
    if (is_digit(text[0])) {
      numbers.push_back(take_while(text, is_digit));
    } else if (is_letter(text[0])) {
      const std::string_view word = take_while(text, is_letter);
      const int named =
          position_among(word, {"january", "february", "march", "april", "may", "june", "july",
                                "august", "september", "october", "november", "december"});
      const bool is_filler =
          (!numbers.empty() && is_one_of(word, {"st", "nd", "rd", "th", "at"})) ||
          (word == "t" && numbers.size() == 3) ||
          position_among(word, {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
                                "sunday"}) > 0;
      if (named > 0 ? month > 0 : !is_filler) return {};
      month = std::max(month, named);
    } else if (has(" ,./-", text.substr(0, 1))) {
      text.remove_prefix(1);
    } else {
      return {};
    }
  }
  const std::string month_digits = format_count(month);
  if (month > 0 && numbers.size() == 2)
    numbers.insert(numbers.begin() + 1, month_digits);
  else if (month > 0 || numbers.size() != 3)
    return {};
  if (numbers[0].size() != 4) {
    if (month == 0 && !day_first) std::swap(numbers[0], numbers[1]);
    std::swap(numbers[0], numbers[2]);
  }
  // Other years are more likely part of a code.
  if (numbers[0].size() != 4 || numbers[0] < "1500" || numbers[0] > "2500") return {};
  return concat({numbers[0], "-", two_digits(numbers[1]), "-", two_digits(numbers[2])});
}

// From lower-case text such as "9:30 pm utc" to what follows the T of ISO 8601.
std::optional<std::string> iso_time(std::string_view text) {
  double hour = parse_number(take_while(text, is_digit)).value_or(99);
  std::string rest = replace_all(replace_all(text, " ", ""), "z", "Z");
  for (const std::string_view half : {"am", "pm"}) {
    if (!has(rest, half)) continue;
    if (hour < 1 || hour > 12) return {};
    hour = (hour == 12 ? 0 : hour) + (half == "pm" ? 12 : 0);
    rest = replace_all(rest, half, "");
  }
  return two_digits(format_number(hour)) + replace_all(replace_all(rest, "utc", ""), "gmt", "");
}

std::optional<double> first_instant(std::string_view text) {
  const auto span = parse_date(text);
  return span ? std::optional(span->first) : std::nullopt;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; };
  while (!text.empty() &&
         (is_space(text[0]) || (!is_ascii(text[0]) && text.starts_with(no_break_space)))) {
    text.remove_prefix(is_ascii(text[0]) ? 1 : no_break_space.size());
  }
  while (!text.empty() &&
         (is_space(text.back()) || (!is_ascii(text.back()) && text.ends_with(no_break_space)))) {
    text.remove_suffix(is_ascii(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

bool is_placeholder(std::string_view text) {
  if (!text.empty() && is_digit(text[0])) return false;
  // A spreadsheet's errors, such as #DIV/0! and #NAME?.
  if (text.starts_with('#') && (text.ends_with('!') || text.ends_with('?'))) return true;
  // The Cancer Genome Atlas has [Not Available], [Not Evaluated] and more, which portals keep.
  if (text.starts_with('[') && text.ends_with(']')) {
    const std::string words = fold_case(text.substr(1, text.size() - 2));
    return words.starts_with("not ") || words == "unknown" || words == "discrepancy" ||
           words == "pending";
  }
  return is_one_of(text, {"", "-", "--", "'--", "\u2013", "\u2014", ".", "na", "n/a", "#n/a",
                          "<na>", "nan", "null", "none", "\\n"});
}

std::string_view currency_sign(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return is_ascii(c) && c != '$'; })) return {};
  for (const std::string_view sign : {"$", "\u20AC", "\u00A3", "\u00A5"}) {
    if (has(text, sign)) return sign;
  }
  return {};
}

std::optional<double> read_number(std::string_view text, char decimal) {
  if (const auto number = parse_number(text, decimal)) return number;
  const std::string bare = bare_number(text);
  std::string_view rest = bare;
  std::string plain(take_while(rest, [](char c) { return c == '-' || c == '+'; }));
  const std::string_view lead = take_while(rest, is_digit);
  plain += lead;
  const char mark = rest.empty() ? decimal : rest[0];
  if (mark != decimal && is_among(mark, std::string_view(".,' "))) {
    if (lead.empty() || lead.size() > 3 || lead[0] == '0') return {};
    while (rest.starts_with(mark)) {
      rest.remove_prefix(1);
      const std::string_view group = take_while(rest, is_digit);
      if (group.size() != 3) return {};
      plain += group;
    }
  }
  if (rest.starts_with(decimal)) {
    plain += '.';
    rest.remove_prefix(1);
  }
  return has(rest, ".") ? std::nullopt : parse_number(plain += rest);
}

bool is_identifier(std::string_view text) {
  constexpr std::size_t exact_digits = 15;
  constexpr std::size_t shortest_phone_number = 8;
  if (text.size() > 1 && text[0] == '0' && is_digit(text[1])) return true;
  if (is_integer_text(text)) return text.size() > exact_digits + (text[0] == '-' ? 1 : 0);
  const bool has_mark = text.find_first_of(".,") != std::string_view::npos;
  if (text.starts_with('+') && !has_mark && text.size() > shortest_phone_number) return true;
  if (is_negative_by_accountant(text) && !has_mark) return true;
  // 12E3 is a well or a gene sooner than a power of ten; 10.100.200.250 is an address.
  const bool is_bare_power = text.find_first_of("eE") != std::string_view::npos &&
                             text.find_first_of(".,+-") == std::string_view::npos;
  return is_bare_power || (std::ranges::count(text, '.') == 3 && !has(text, ","));
}

std::optional<double> read_date(std::string_view text, bool day_first) {
  constexpr std::size_t shortest = 8;
  constexpr std::size_t longest = 60;
  if (text.size() < shortest || text.size() > longest || is_integer_text(text)) return {};
  if (const auto instant = first_instant(text)) return instant;

  const std::string folded = fold_case(in_ascii(text));
  std::size_t time_at = std::min(folded.find(':'), folded.size());
  const bool has_time = time_at < folded.size();
  while (has_time && time_at > 0 && is_digit(folded[time_at - 1])) --time_at;
  const auto day = iso_day(std::string_view(folded).substr(0, time_at), day_first);
  const auto time = has_time ? iso_time(std::string_view(folded).substr(time_at)) : "00";
  return day && time ? first_instant(concat({*day, "T", *time})) : std::nullopt;
}

std::optional<double> read_declared_date(std::string_view text, bool day_first) {
  if (!is_integer_text(text))
    return text.size() == 7 ? first_instant(text) : read_date(text, day_first);
  if (text.size() == 8) {
    return first_instant(concat({text.substr(0, 4), "-", text.substr(4, 2), "-", text.substr(6)}));
  }
  // Lengths in between could be a spreadsheet's days, or seconds.
  const bool is_year = text.size() == 4 && text[0] != '-';
  return is_year || text.size() >= 12 ? first_instant(text) : std::nullopt;
}

std::optional<bool> read_boolean(std::string_view text, bool declared) {
  if (is_one_of(text, {"true"}) || (declared && is_one_of(text, {"yes", "y", "t", "1"})))
    return true;
  if (is_one_of(text, {"false"}) || (declared && is_one_of(text, {"no", "n", "f", "0"})))
    return false;
  return {};
}

}  // namespace crosstally::local
