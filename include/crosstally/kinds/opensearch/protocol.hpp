#pragma once

#include "crosstally/kinds/hit_reading.hpp"
#include "crosstally/kinds/query_writing.hpp"

// The search for hits, and what the replies of all searches share.
namespace crosstally::opensearch {

// `id_field` breaks ties.
Result<std::string> write_hits(const Probe& probe, const Schema& schema, std::string_view id_field);
Decoded<std::vector<Answer>> read_hits(const Probe& probe, const Schema& schema,
                                       const Reply& reply);

// The failure that a reply amounts to, if it does.
MaybeFailure failure_of(const Reply& reply, Value body);

// Reads the total, the shards, and whether they cover every record.
MaybeFailure read_summary(Value body, Answer& answer);

// Widens an answer's bounds by the records that the index could not judge. Each may belong in any
// of its counts.
void allow_for_unindexed(Count records, Measure measure, Answer& answer);

}  // namespace crosstally::opensearch
