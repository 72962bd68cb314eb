#include "crosstally/base/json.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"

namespace crosstally {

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
