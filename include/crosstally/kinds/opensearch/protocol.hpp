#pragma once

#include "crosstally/kinds/hit_reading.hpp"
#include "crosstally/kinds/query_writing.hpp"

// The bodies of requests, and the reading of their replies.
namespace crosstally::opensearch {

// Reads the `fields` of `_field_caps`.
Schema read_fields(Value fields, Value indices);

// A node's filter as query DSL. Only its text adds to a hit's score.
Result<Json> write_query(const Filter& filter, const Schema& schema);

// Adds the calls, still without URL, that answer the chosen probes.
MaybeProblem write_counts(std::span<const Probe> probes, const std::vector<std::size_t>& chosen,
                          const Schema& schema, std::vector<Call>& calls);
Decoded<std::vector<Answer>> read_counts(std::span<const Probe> probes, const Schema& schema,
                                         const Reply& reply);

// `id_field` breaks ties.
Result<std::string> write_hits(const Probe& probe, const Schema& schema, std::string_view id_field);
Decoded<std::vector<Answer>> read_hits(const Reply& reply);

// The failure that a reply amounts to, if it does.
MaybeFailure failure_of(const Reply& reply, Value body);

// Reads the total, the shards, and whether they cover every record.
MaybeFailure read_summary(Value body, Answer& answer);

}  // namespace crosstally::opensearch
