#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosstally {

using Strings = std::vector<std::string>;

std::string concat(std::initializer_list<std::string_view> parts);
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string percent_encode(std::string_view text);

// At most `bytes` long, cut between characters and marked where cut.
std::string shorten(std::string_view text, std::size_t bytes);

// The text in quotation marks, short enough for a message.
std::string quote(std::string_view text);

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <class Items, class Item>
bool is_among(const Item& item, const Items& items) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

void sort_unique(Strings& items);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

// The length of the UTF-8 character that starts `text`, which is not empty.
std::size_t character_length(std::string_view text);

// Lower case, for all of Unicode. Expects UTF-8.
std::string fold_case(std::string_view text);
std::string upper_case(std::string_view text);

// Whether all of `text` fits a glob: `*` is any run, `?` one character, and `\` escapes.
bool matches_glob(std::string_view glob, std::string_view text);

// The glob that fits exactly `text`, but for the characters in `keep`, which stay wildcards.
std::string escape_glob(std::string_view text, std::string_view keep = {});

// The candidate that `name` is a slip for: one edit away, case aside, or two for a long name.
std::optional<std::string> nearest(std::string_view name, const Strings& candidates);

// " Did you mean ...?", or nothing when no candidate is near.
std::string suggestion(std::string_view name, const Strings& candidates);

// A finite decimal number that fills the text. `mark` stands before its fraction.
std::optional<double> parse_number(std::string_view text, char mark = '.');
bool is_integer_text(std::string_view text);

// Reads back as the same number. Whole numbers have no fraction.
std::string format_number(double number);
std::string format_count(std::uint64_t count);

}  // namespace crosstally
