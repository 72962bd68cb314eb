#include "crosstally/base/json_text.hpp"

#include <array>
#include <charconv>

namespace crosstally {

JsonText& JsonText::string(std::string_view text) {
  char* at = start_value(text.size() + 2);
  *at++ = '"';
  for (const char& c : text) {
    if (c != '"' && c != '\\' && static_cast<unsigned char>(c) >= ' ') {
      *at++ = c;
      continue;
    }
    constexpr std::string_view hex = "0123456789abcdef";
    const std::array escape = {'\\', 'u', '0', '0', hex[c >> 4], hex[c & 15]};
    size_ = at - text_.data();
    at = std::ranges::copy(escape, room(escape.size() + (&text.back() - &c) + 1)).out;
  }
  *at++ = '"';
  size_ = at - text_.data();
  return *this;
}

JsonText& JsonText::strings(const Strings& texts) {
  open('[');
  for (const std::string& text : texts) string(text);
  return close(']');
}

JsonText& JsonText::count(std::uint64_t count) {
  constexpr std::size_t longest = 20;
  char* at = start_value(longest);
  size_ = std::to_chars(at, at + longest, count).ptr - text_.data();
  return *this;
}

JsonText& JsonText::number(double number) {
  const bool is_count =
      number >= 0 && number <= UINT32_MAX && number == static_cast<std::uint32_t>(number);
  return is_count ? count(static_cast<std::uint32_t>(number)) : raw(format_number(number));
}

}  // namespace crosstally
