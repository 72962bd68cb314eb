// Makes Json values from text. The reader of replies does the parsing, so the engine has one
// parser.
#pragma once

#include "crosstally/base/json.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally {

// Parses a caller's document, within the limits on size and depth. `what` names it in errors.
Result<Json> parse_json(std::string_view text, std::string_view code, std::string_view what);

// A copy in which 64-bit integers are exact.
Json to_json(Value value);

}  // namespace crosstally
