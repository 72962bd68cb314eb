#include "crosstally/json/parse.hpp"

#include <charconv>

#include "crosstally/base/text.hpp"

namespace crosstally {
namespace {

template <class Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  Integer whole = 0;
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto read = std::from_chars(begin, end, whole);
  return read.ec == std::errc() && read.ptr == end ? std::optional(whole) : std::nullopt;
}

// A number that no double holds, such as 1e999, stays text.
Json exact_number(std::string_view text) {
  if (const auto whole = parse_integer<std::uint64_t>(text)) return *whole;
  if (const auto whole = parse_integer<std::int64_t>(text)) return *whole;
  const auto number = parse_number(text);
  return number ? json_number(*number) : Json(text);
}

}  // namespace

Result<Json> parse_json(std::string_view text, std::string_view code, std::string_view what) {
  if (text.size() > limits::document_bytes) {
    return Problem{code, concat({what, " is larger than the limit of ",
                                 format_count(limits::document_bytes >> 20), " MiB."})};
  }
  auto document = Document::read(text, {}, limits::document_bytes);
  if (document) return to_json(document->root());
  if (document.error().code == reason::too_large) {
    return Problem{code, concat({what, " nests deeper than the limit of ",
                                 format_count(limits::json_depth), " levels."})};
  }
  return Problem{code, concat({what, " is not valid JSON, or holds broken Unicode text."})};
}

Json to_json(Value value) {
  if (value.is_string()) return value.text();
  if (value.type() == TokenType::number) return exact_number(value.text());
  if (value.type() == TokenType::boolean) return value.is_true();
  Json json = value.is_array() ? Json::array() : value.is_object() ? Json::object() : Json();
  for (const Value item : value) {
    if (value.is_array()) {
      json.push_back(to_json(item));
    } else {
      json[item.name()] = to_json(item);
    }
  }
  return json;
}

}  // namespace crosstally
