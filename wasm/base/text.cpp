#include "crosstally/base/text.hpp"

#include <clocale>
#include <cmath>
#include <cwctype>
#include <numeric>

#include <fast_float/fast_float.h>

#include "crosstally/base/json.hpp"
#include "crosstally/base/sort.hpp"

namespace crosstally {
namespace {

locale_t unicode_locale() {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return unicode;
}

char32_t code_point(std::string_view character) {
  char32_t point = static_cast<unsigned char>(character[0]) & (0x7FU >> character.size());
  for (const char c : character.substr(1)) point = point << 6 | (static_cast<char32_t>(c) & 0x3F);
  return point;
}

void append_utf8(std::string& text, char32_t point) {
  if (point < 0x80) return text.push_back(static_cast<char>(point));
  const unsigned tail = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> tail) | point >> (6 * tail));
  for (unsigned i = tail; i-- > 0;) text += static_cast<char>(0x80 | (point >> (6 * i) & 0x3F));
}

}  // namespace

std::string concat(std::initializer_list<std::string_view> parts) {
  std::size_t size = 0;
  for (const auto part : parts) size += part.size();
  std::string text;
  text.reserve(size);
  for (const auto part : parts) text += part;
  return text;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  replaced += text;
  return replaced;
}

std::string percent_encode(std::string_view text) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.') {
      encoded += c;
    } else {
      encoded += {'%', hex[byte >> 4], hex[byte & 15]};
    }
  }
  return encoded;
}

std::string shorten(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && is_continuation(text[bytes])) --bytes;
  return concat({text.substr(0, bytes), "…"});
}

std::string quote(std::string_view text) { return concat({"\"", shorten(text, 120), "\""}); }

void sort_unique(Strings& items) {
  heap_sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

std::size_t character_length(std::string_view text) {
  std::size_t length = 1;
  while (length < std::min<std::size_t>(text.size(), 4) && is_continuation(text[length])) ++length;
  return length;
}

std::string fold_case(std::string_view text) {
  const locale_t unicode = unicode_locale();
  std::string folded;
  folded.reserve(text.size());
  while (!text.empty()) {
    const char c = text[0];
    const std::size_t length = is_ascii(c) ? 1 : character_length(text);
    if (length == 1) {
      folded += is_letter(c) ? static_cast<char>(c | 0x20) : c;
    } else {
      // Through upper case, so that a letter with two small forms (σ, ς) folds to one.
      const auto upper =
          towupper_l(static_cast<wint_t>(code_point(text.substr(0, length))), unicode);
      append_utf8(folded, static_cast<char32_t>(towlower_l(upper, unicode)));
    }
    text.remove_prefix(length);
  }
  return folded;
}

std::string upper_case(std::string_view text) {
  std::string upper;
  while (!text.empty()) {
    const std::size_t length = is_ascii(text[0]) ? 1 : character_length(text);
    const char32_t point =
        length == 1 ? static_cast<unsigned char>(text[0]) : code_point(text.substr(0, length));
    append_utf8(upper,
                static_cast<char32_t>(towupper_l(static_cast<wint_t>(point), unicode_locale())));
    text.remove_prefix(length);
  }
  return upper;
}

bool matches_glob(std::string_view glob, std::string_view text) {
  std::size_t g = 0;
  std::size_t t = 0;
  std::size_t after_star = 0;
  std::size_t star_end = 0;
  while (t < text.size()) {
    const bool escaped = g + 1 < glob.size() && glob[g] == '\\';
    const std::size_t literal = escaped ? g + 1 : g;
    if (g < glob.size() && glob[g] == '*') {
      after_star = ++g;
      star_end = t;
    } else if (g < glob.size() && glob[g] == '?') {
      ++g;
      t += character_length(text.substr(t));
    } else if (g < glob.size() && glob[literal] == text[t]) {
      g = literal + 1;
      ++t;
    } else if (after_star > 0) {
      g = after_star;
      t = star_end += character_length(text.substr(star_end));
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == std::string_view::npos;
}

std::string escape_glob(std::string_view text, std::string_view keep) {
  std::string glob;
  for (const char c : text) {
    if ((c == '*' || c == '?' || c == '\\') && !is_among(c, keep)) glob += '\\';
    glob += c;
  }
  return glob;
}

namespace {

// The insertions, deletions, replacements and swaps of neighbours between two names, case aside.
std::size_t edit_distance(std::string_view left, std::string_view right) {
  constexpr std::size_t longest_name = 128;
  const std::string a = fold_case(left.substr(0, longest_name));
  const std::string b = fold_case(right.substr(0, longest_name));
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  std::vector<std::size_t> before_last = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, last[j] + 1, row[j - 1] + 1});
      const bool is_swap = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (is_swap) row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

std::size_t most_slips(std::size_t length) {
  constexpr std::size_t short_name = 3;
  constexpr std::size_t long_name = 9;
  return length < short_name ? 0 : length < long_name ? 1 : 2;
}

}  // namespace

std::optional<std::string> nearest(std::string_view name, const Strings& candidates) {
  std::optional<std::string> best;
  std::size_t best_distance = 0;
  for (const auto& candidate : candidates) {
    // "gender" most likely means "donor.gender", however many edits away that is.
    const bool is_tail = candidate.ends_with(concat({".", name}));
    const std::size_t distance = is_tail ? 1 : edit_distance(name, candidate);
    if (distance > most_slips(std::max(name.size(), candidate.size()))) continue;
    if (!best || distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggestion(std::string_view name, const Strings& candidates) {
  const auto best = nearest(name, candidates);
  return best ? concat({" Did you mean ", quote(*best), "?"}) : "";
}

bool is_integer_text(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

std::optional<double> parse_number(std::string_view text, char mark) {
  using Format = fast_float::chars_format;
  const fast_float::parse_options options(
      Format::general | Format::no_infnan | Format::allow_leading_plus, mark);
  const char* begin = text.data();
  const char* end = begin + text.size();
  double number = 0;
  const auto read = fast_float::from_chars_advanced(begin, end, number, options);
  if (read.ec == std::errc::invalid_argument || read.ptr != end || !std::isfinite(number))
    return {};
  return number == 0 ? 0 : number;  // never -0
}

std::string format_number(double number) { return dump(json_number(number)); }

std::string format_count(std::uint64_t count) { return std::to_string(count); }

}  // namespace crosstally
