#pragma once

#include "crosstally/kinds/arranger/query.hpp"
#include "crosstally/kinds/hit_reading.hpp"
#include "crosstally/kinds/query_writing.hpp"

// The GraphQL that fetches records, and its reading.
namespace crosstally::arranger {

// Past this, Arranger hands a page to worker processes.
inline constexpr std::size_t page_limit = 1'000;

MaybeProblem write_hits(const Probe& probe, const Schema& schema, Query& query);

// Whether an error in a reply leaves its data good.
using IsHarmless = std::function<bool(Value error)>;
// The failure that a reply's body amounts to.
using ReplyJudge = std::function<MaybeFailure(Value body, const IsHarmless& is_harmless)>;

// `rules` are read after `judge`, which may add to them.
Decoded<std::vector<Answer>> read_hits(const Probe& probe, const Schema& schema, const Reply& reply,
                                       std::string_view document_type, const ReplyJudge& judge,
                                       const Masking& rules);

}  // namespace crosstally::arranger
