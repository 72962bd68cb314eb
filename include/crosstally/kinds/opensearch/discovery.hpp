#pragma once

#include "crosstally/kinds/opensearch/notes.hpp"
#include "crosstally/reply/document.hpp"

// Discovery has three steps. `_field_caps` lists the fields, their mappings say which values go
// unindexed, and then each text field is joined with its keyword twin.
namespace crosstally::opensearch {

// Reads a reply of `_field_caps`. `expression` is the node's index setting.
Schema read_field_caps(Value body, std::string_view expression);

// The `filter_path` for `GET INDEX`, and the reading of its reply.
std::string definitions_filter();
void read_definitions(Value body, std::string_view expression, Schema& schema);

// The same for `GET INDEX/_mapping/field/*`, which tells less but needs only the right to read.
std::string field_mappings_filter();
void read_field_mappings(Value body, Schema& schema);

void join_twins(Schema& schema);

// Notes the values of a node's fixed filter, and refuses one that a skipped value could slip past.
MaybeProblem heed_fixed_filter(const Filter& filter, Schema& schema, bool is_negated = false);

// Whether an index setting, such as "files-*,archive", names an index or alias.
bool is_named_by(std::string_view expression, std::string_view name);

// The name before the last dot, or nothing.
inline std::string_view parent_name(std::string_view name) {
  const auto dot = name.rfind('.');
  return dot == std::string_view::npos ? std::string_view() : name.substr(0, dot);
}

}  // namespace crosstally::opensearch
