#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "crosstally/base/result.hpp"

namespace crosstally {

// For small documents. Exceptions are off, so check a value's type before reading it.
using Json = nlohmann::json;

std::string dump(const Json& value);

// Written without a fraction when whole.
Json json_number(double number);

// An object of one member. Braces cannot say whether `{"a", b}` is that or a list.
Json json_object(std::string_view name, Json value);

}  // namespace crosstally
