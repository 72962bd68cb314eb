#pragma once

#include "crosstally/kinds/arranger/query.hpp"

// The GraphQL that counts, and its reading.
namespace crosstally::arranger {

inline constexpr BucketShape bucket_shape{
    .list = "buckets", .key = "key", .count = "doc_count", .label = "key_as_string"};

// Arranger cuts a list here without saying so.
inline constexpr std::size_t bucket_cap = 300'000;

// Calls without a body yet: one, unless the probes need more aliases than the node allows.
std::vector<Call> group_counts(std::span<const Probe> probes, const Schema& schema);

// The searches for the probes of one such call.
MaybeProblem write_counts(std::span<const Probe> probes, const Schema& schema, Query& query);

// `data` is the document type's member of the reply.
Decoded<std::vector<Answer>> read_counts(std::span<const Probe> probes, const Schema& schema,
                                         Document& document, Value data);

}  // namespace crosstally::arranger
