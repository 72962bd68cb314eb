#pragma once

#include "crosstally/kinds/arranger/guesses.hpp"

namespace crosstally::arranger {

// Both ends of a date range, included, in the field's own format. An open end is far away.
// Nothing when no date that the format can write lies within the range.
std::optional<std::pair<Json, Json>> date_bounds(const Filter& range, const Field& field);

// A node's date fields may have any format, and discovery does not tell. Its refusal of a bound
// does: this finds the fields concerned and how to write their dates. Empty for other messages.
Amendment learn_date_format(std::string_view message, std::span<const Probe> probes,
                            const Schema& schema);

}  // namespace crosstally::arranger
