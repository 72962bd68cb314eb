// The GraphQL that counts distinct ids by `bucket_count`, so that no id is in the reply.
#pragma once

#include "crosstally/kinds/arranger/query.hpp"

namespace crosstally::arranger {

// Adds calls, without a body yet, for the probes that count entities.
void group_entity_counts(std::span<const Probe> probes, const Schema& schema,
                         std::vector<Call>& calls);

// The searches for the probes of one such call.
MaybeProblem write_entity_counts(std::span<const Probe> probes, const Schema& schema, Query& query);

Decoded<std::vector<Answer>> read_entity_counts(std::span<const Probe> probes, const Schema& schema,
                                                const Results& results);

// Whether an error may say that the ids are more than the index will list at once.
bool may_be_too_many_ids(Value error);

}  // namespace crosstally::arranger
