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

// A field without values, mapped once a writer has had to refuse a change. Its `meta`, which unlike
// the rest of a mapping can change back, has `refused_key` as "true" until that is repaired.
inline constexpr std::string_view state_field = "crosstally_state";
inline constexpr std::string_view refused_key = "refused";

}  // namespace crosstally::written_index
