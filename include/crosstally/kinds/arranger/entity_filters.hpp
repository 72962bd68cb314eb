// Arranger counts the ids in the records that match a filter. Where a record holds several
// entities, only those that match must count. It can narrow to them by clauses on the id's own
// siblings, if all must hold or any one. Other filters need each record to hold one entity, or give
// only bounds.
#pragma once

#include "crosstally/kinds/kind.hpp"

namespace crosstally::arranger {

// Each is SQON with `and` at its root, to which a clause on the id may be added.
struct EntityFilters {
  Json at_most;          // selects every entity that matches, but for `rest`
  Json at_least;         // selects only such entities. Null if `is_exact`, or if none is known to
  Json rest;             // if not null, selects the matching entities that `at_most` leaves out
  bool is_exact = true;  // `at_most` selects no others
  // `at_most` judges whole records, so it may be wrong about an entity that shares its record: it
  // may select that one, or under a negation miss it.
  bool needs_one_child = false;
  bool may_miss_sharing = false;
};

Result<EntityFilters> entity_filters(const Probe& probe, const Schema& schema);

}  // namespace crosstally::arranger
