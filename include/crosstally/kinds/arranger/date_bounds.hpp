#pragma once

#include "crosstally/kinds/kind.hpp"

namespace crosstally::arranger {

// Both ends of a date range, included, in the field's own format. An open end is far away.
// Nothing when no date that the format can write lies within the range.
std::optional<std::pair<Json, Json>> date_bounds(const Filter& range, const Field& field);

}  // namespace crosstally::arranger
