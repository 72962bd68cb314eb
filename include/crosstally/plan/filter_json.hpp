#pragma once

#include "crosstally/base/json_text.hpp"
#include "crosstally/filter/filter.hpp"
#include "crosstally/reply/document.hpp"

// The form in which a node's filter leaves the module: `PlanFilter` in web/types/plan.ts.
namespace crosstally {

// The kind of the native SQON clause that takes a filter in this form to a served node.
inline constexpr std::string_view served_filter_kind = "crosstally";

void write_filter(const Filter& filter, JsonText& out);
std::optional<Filter> read_filter(Value given);

}  // namespace crosstally
