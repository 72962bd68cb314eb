#pragma once

#include "crosstally/kinds/kind.hpp"

namespace crosstally::arranger {

// What the probes of one call do with a field, other than look for words in it.
struct FieldUse {
  const Field* field = nullptr;
  bool is_aggregated = false;
  bool is_listed = false;
  bool is_entity_id = false;
  bool is_filtered = false;
  const Filter* range = nullptr;  // one of its range clauses
  Strings values;                 // the first few that its clauses name
};
using FieldUses = std::vector<FieldUse>;

inline const std::string& aggregated_field(const Probe& probe) {
  return probe.entity_id.empty() ? probe.field : probe.entity_id;
}

// In the order of their first use. They point into the probes and the schema.
FieldUses field_uses(std::span<const Probe> probes, const Schema& schema);

// Null if the field has none.
const FieldUse* find_use(const FieldUses& uses, const Field& field);

}  // namespace crosstally::arranger
