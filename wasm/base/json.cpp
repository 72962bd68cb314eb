#include "crosstally/base/json.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"
#include "crosstally/base/text.hpp"

namespace crosstally {
namespace {

bool is_deeper_than(const Json& value, std::size_t depth) {
  if (!value.is_structured()) return false;
  return depth == 0 || std::any_of(value.begin(), value.end(), [&](const Json& child) {
           return is_deeper_than(child, depth - 1);
         });
}

}  // namespace

Result<Json> parse_json(std::string_view text, std::string_view code, std::string_view what) {
  if (text.size() > limits::document_bytes) {
    return Problem{code, concat({what, " is larger than the limit of ",
                                 format_count(limits::document_bytes >> 20), " MiB."})};
  }
  Json value = Json::parse(text.begin(), text.end(), nullptr, false);
  if (value.is_discarded()) {
    return Problem{code, concat({what, " is not valid JSON, or holds broken Unicode text."})};
  }
  if (is_deeper_than(value, limits::json_depth)) {
    return Problem{code, concat({what, " nests deeper than the limit of ",
                                 format_count(limits::json_depth), " levels."})};
  }
  return value;
}

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json json_number(double number) {
  if (std::abs(number) <= static_cast<double>(limits::count) && number == std::floor(number)) {
    return static_cast<std::int64_t>(number);
  }
  return number;
}

Json json_object(std::string_view name, Json value) {
  Json object = Json::object();
  object[name] = std::move(value);
  return object;
}

}  // namespace crosstally
