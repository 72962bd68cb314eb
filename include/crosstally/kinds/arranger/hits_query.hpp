#pragma once

#include "crosstally/kinds/hit_reading.hpp"
#include "crosstally/kinds/query_writing.hpp"

// The GraphQL that fetches records, and its reading.
namespace crosstally::arranger {

// Past this, Arranger hands a page to worker processes.
inline constexpr std::size_t page_limit = 1'000;

// The body of the call.
Result<std::string> write_hits(const Probe& probe, const Schema& schema,
                               std::string_view document_type);

// `failure_of` judges the reply's errors, if there are any that matter.
Decoded<std::vector<Answer>> read_hits(const Reply& reply, std::string_view document_type,
                                       const std::function<MaybeFailure(Value body)>& failure_of);

}  // namespace crosstally::arranger
