// Arranger 3.0 applies its operator's `getServerSideFilter` to `hits` for the user, but to
// `aggregations` for nobody, so facets may count other records than the total. A witness is a field
// with one value in each record. Its buckets add up to the total only if both cover as many
// records.
#pragma once

#include "crosstally/kinds/arranger/field_uses.hpp"
#include "crosstally/kinds/arranger/query.hpp"

namespace crosstally::arranger {

// False if the call needs no witness. Otherwise the query must count `all_records` too.
bool add_witness(const FieldUses& uses, const Schema& schema, Query& query);
MaybeFailure read_witness(const FieldUses& uses, const Schema& schema, const Results& results);

// Whether the call must wait for a wider search for a witness.
bool awaits_witness(const FieldUses& uses, const Schema& schema);
void add_witness_search(const FieldUses& uses, const Schema& schema, Query& query);
Failure read_witness_search(const FieldUses& uses, const Schema& schema, const Results& results);

}  // namespace crosstally::arranger
