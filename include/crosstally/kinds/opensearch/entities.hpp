#pragma once

#include <array>

#include "crosstally/kinds/opensearch/query.hpp"

// Counts of distinct ids. The node makes a bucket for each id, counts the buckets in a pipeline,
// and leaves them out of its reply. A probe's aggregations are laid out so:
//
//   p0   the records surely in scope
//     next...   steps into nested children, and filters on them
//       values    a terms probe's field; each bucket goes on with next...
//         ids, distinct
//   u0   the records that the index cannot judge, and under next... the number of their ids
//   h0   the records that may hold an id that was not indexed
namespace crosstally::opensearch {

namespace entity_part {
inline constexpr std::string_view next = "next";
inline constexpr std::string_view values = "values";
inline constexpr std::string_view ids = "ids";
inline constexpr std::string_view distinct = "distinct";
}  // namespace entity_part

inline constexpr std::string_view without_ids = "filter_path=-aggregations.**.ids.buckets";

// A reply may hold 65,535 buckets by default, and an id's bucket counts although it is not sent.
// Each time that they do not fit, the ids go one step further: fewer probes share a call, and then
// each probe is split into several.
struct IdPacking {
  std::size_t probes_per_call = 1;
  std::size_t parts = 1;
};
inline constexpr auto id_packings =
    std::to_array<IdPacking>({{16, 1}, {3, 1}, {1, 1}, {1, 4}, {1, 16}, {1, 64}});

// One way for a record, cut down to one child at each nested path, to match a filter: a filter for
// the record itself, then one for each of those children.
using Branch = std::vector<Filter>;

// `paths` are "" and then the nested paths down to the id, outermost first.
Strings paths_down_to(const Field& id, const Schema& schema);
// The one of `paths` that is or holds `path`.
std::size_t level_of(std::string_view path, const Strings& paths);
Result<std::vector<Branch>> branches_of(const Filter& filter, const Strings& paths,
                                        const Schema& schema);

// The records about which a probe's answer is in doubt, apart from those with hidden ids. Null if
// there can be none.
Json doubted_records_query(const Probe& probe, const Schema& schema);

// Adds the calls, still without URL, that answer the chosen probes.
MaybeProblem write_entity_counts(std::span<const Probe> probes,
                                 const std::vector<std::size_t>& chosen, const Schema& schema,
                                 std::vector<Call>& calls);
Decoded<std::vector<Answer>> read_entity_counts(std::span<const Probe> probes, const Schema& schema,
                                                const Reply& reply);

inline const Field& id_of(const Probe& probe, const Schema& schema) {
  return *schema.find(canonical_name(probe.entity_id));
}

}  // namespace crosstally::opensearch
