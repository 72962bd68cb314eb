#pragma once

#include "crosstally/kinds/kind.hpp"

namespace crosstally::arranger {

// A node's filter as SQON that every version of Arranger reads as we mean it. Null for everything.
Result<Json> write_sqon(const Filter& filter, const Schema& schema);

// A node's date fields may have any format, and discovery does not tell. Its refusal of a bound
// does: this finds the fields concerned and how to write their dates. Empty for other messages.
std::function<void(Schema&)> learn_date_format(std::string_view message,
                                               std::span<const Probe> probes, const Schema& schema);

}  // namespace crosstally::arranger
