#pragma once

#include "crosstally/base/json_text.hpp"
#include "crosstally/filter/filter.hpp"
#include "crosstally/reply/document.hpp"

// The form in which a node's filter leaves the module: `PlanFilter` in web/types/plan.ts.
namespace crosstally {

void write_filter(const Filter& filter, JsonText& out);
std::optional<Filter> read_filter(Value given);

}  // namespace crosstally
