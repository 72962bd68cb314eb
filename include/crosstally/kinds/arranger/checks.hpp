// Arranger shows neither the mappings behind it nor which shards failed. So each request carries a
// few small searches whose results must agree. When they do not, the request is put off, and an
// examination in its place finds the cause and amends the schema.
#pragma once

#include "crosstally/kinds/arranger/field_uses.hpp"
#include "crosstally/kinds/arranger/query.hpp"

namespace crosstally::arranger {

// The most aliases that the checks add to a request.
inline constexpr std::size_t check_aliases = 5;

// Whether a search is one that only checks the others. Its errors are not the request's.
inline bool is_check(std::string_view alias) { return alias.starts_with("check"); }

// The count of all the records that the user may see.
inline constexpr std::string_view all_records = "checkAll";

void add_checks(const FieldUses& uses, const Schema& schema, Query& query);
MaybeFailure read_checks(const FieldUses& uses, const Schema& schema, const Results& results);

// The searches below are also those of an examination.

// An order that a shard fails on if it holds the field as text, or a number as a keyword.
Json testing_order(const Field& field);

// A clause that a shard fails on if it would fail on the call's own clauses. Null if none can.
Json testing_clause(const FieldUse& use, const Schema& schema);

// Matches every record of the shards that can read these clauses.
Json wherever_readable(Json clauses);

// Matches the records that the call's values select only because the index changes those values.
// Null if there can be none.
Json selected_by_other_spelling(const FieldUse& use, const Schema& schema);

}  // namespace crosstally::arranger
