#pragma once

#include "crosstally/kinds/kind.hpp"

namespace crosstally::arranger {

// A node's filter as SQON that every version of Arranger reads as we mean it. Null for everything.
Result<Json> write_sqon(const Filter& filter, const Schema& schema);

// The plain clauses that a nested child must all meet for a leaf, or for its negation. Null if
// there are none such.
Json write_child_clauses(const Filter& clause, bool is_negated, const Schema& schema);

// The parts of SQON, as they are.
Json sqon_clause(std::string_view op, std::string_view field, Json value);
Json sqon_group(std::string_view op, Json content, std::string_view pivot = {});
Json list_of(Json item);

// The records in which the index skipped a value of one of these fields, where it keeps note.
Json sqon_skipped(const Strings& fields);
// A whole filter, for the records that have a value in the field.
Json sqon_holders(const Field& field);

}  // namespace crosstally::arranger
