#pragma once

#include "crosstally/kinds/opensearch/query.hpp"

// One search counts for many probes. Its query is what their scopes possibly share, and its
// aggregations are laid out so:
//
//   all        every record of the query, to show that aggregations agree with the total
//   u0, u3...  the records possibly in each scope, where that is in doubt
//   sure       the records that surely meet the shared clauses; left out if none is in doubt
//     s0, s3...  the records surely in each scope; left out if all probes have one scope
//       p0, m0, h0  a probe's measure, its records without a value, and those with a hidden one
//
// A scope has the number of its first probe.
namespace crosstally::opensearch {

// A reply may hold 65,535 buckets by default. A longer list comes in parts.
inline constexpr std::size_t buckets_per_reply = 60'000;

inline constexpr std::string_view all_records = "all";
inline constexpr std::string_view sure_records = "sure";
enum class Part : char { possible = 'u', scope = 's', measure = 'p', missing = 'm', hidden = 'h' };

inline std::string name_of(Part part, std::size_t probe) {
  return static_cast<char>(part) + format_count(probe);
}

// The clauses that the scopes of all these probes have.
Filter shared_clauses(std::span<const Probe> probes);

// The `include` of a terms aggregation that takes one part of the values. Null for one part.
Json partition(std::size_t part, std::size_t parts);

// A boolean's or number's key as other kinds write it: 1 is "true", and 2.0 is "2".
std::string network_key(std::string_view key, const Field& field);

// For each probe, the first that has the same scope.
std::vector<std::size_t> scope_leaders(std::span<const Probe> probes);

inline bool has_one_scope(const std::vector<std::size_t>& leaders) {
  return std::ranges::all_of(leaders, [](std::size_t first) { return first == 0; });
}

inline const Field& field_of(const Probe& probe, const Schema& schema) {
  return *schema.find(canonical_name(probe.field));
}

inline bool is_whole_list(const Probe& probe) {
  return probe.measure == Measure::terms && probe.limit == 0 && probe.only.empty();
}

// Its buckets count parents in an inner object, which the fast reader of buckets cannot see.
inline bool is_nested_list(const Probe& probe, const Schema& schema) {
  return probe.measure == Measure::terms && !field_of(probe, schema).nested_path.empty();
}

// Adds the calls, still without URL, that answer the chosen probes.
MaybeProblem write_counts(std::span<const Probe> probes, const std::vector<std::size_t>& chosen,
                          const Schema& schema, std::vector<Call>& calls);
Decoded<std::vector<Answer>> read_counts(std::span<const Probe> probes, const Schema& schema,
                                         const Reply& reply);

}  // namespace crosstally::opensearch
