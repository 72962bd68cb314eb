#pragma once

#include <string_view>

// What the OpenSearch writer and the node kind agree on. A mapped type cannot change, so a field
// that events have typed has a twin, which holds its values as keywords. Once their types have
// varied, the twin is read in the field's place.
namespace crosstally::written_index {

// Before a field's name, the name of its twin.
inline constexpr std::string_view twin_prefix = "crosstally_keywords.";
// Before a field's name, that of an empty field, which is mapped to say that the types have varied.
inline constexpr std::string_view varied_prefix = "crosstally_varied.";

}  // namespace crosstally::written_index
