// The index flattens lists of objects. So that a hit can be put together again, each field keeps
// where its values stood in them.
#pragma once

#include <span>
#include <string>

#include "crosstally/base/json_text.hpp"

namespace crosstally::local {

// One of the lists around a value.
struct ListStep {
  std::uint32_t names = 0;  // how many parts of the field's dotted name lead to the list
  std::uint32_t items = 0;  // its items so far, the last of which holds the value
};

// Adds one value's lists, outermost first, to the places of a record's values.
void add_place(std::span<const ListStep> steps, std::string& places);

// As `paths` in web/types/plan.ts has them for one field.
void write_paths(std::string_view places, std::string_view field, JsonText& out);

}  // namespace crosstally::local
