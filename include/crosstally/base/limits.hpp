#pragma once

#include <cstddef>
#include <cstdint>

// Input past one of these is refused. docs/limits.md states them for users.
namespace crosstally::limits {

inline constexpr std::size_t nodes = 1'000;
inline constexpr std::size_t document_bytes = std::size_t{16} << 20;  // configuration or request
inline constexpr std::size_t json_depth = 200;
inline constexpr std::size_t aggregations = 1'000;
inline constexpr std::size_t ranges = 200;
inline constexpr std::size_t dictionary_fields = 5'000;
inline constexpr std::size_t bands = 150;
// The combinations of mapped values by which one node's records are sorted.
inline constexpr std::size_t order_parts = 1'000;
inline constexpr std::size_t histogram_buckets = 10'000;
inline constexpr std::size_t top = 100'000;
inline constexpr std::size_t percentiles = 101;
inline constexpr std::size_t aggregation_depth = 3;
inline constexpr std::size_t groups = 1'000;  // buckets with inner aggregations, in one table
inline constexpr std::size_t has_conditions = 4;
inline constexpr std::size_t entity_counts = 5'000;  // distinct counts for one table on one node
// Of one field, on a node that must count the entities of each value by itself.
inline constexpr std::size_t values_counted_singly = 1'500;

inline constexpr std::size_t filter_depth = 64;
inline constexpr std::size_t filter_clauses = 2'000;
inline constexpr std::size_t filter_values = 65'000;
inline constexpr std::size_t same_child_alternatives = 256;
// Matching takes as long as the pattern times the text, at worst.
inline constexpr std::size_t pattern_bytes = 1'000;
// The copies of one request's filter, shared out evenly among the nodes that it asks.
inline constexpr std::size_t planned_bytes = std::size_t{384} << 20;

inline constexpr std::size_t text_bytes = 4'096;
inline constexpr std::size_t text_terms = 64;
inline constexpr std::size_t sort_keys = 16;
inline constexpr std::size_t shown_fields = 1'000;
inline constexpr std::size_t hits_window = 10'000;  // a page and the hits skipped before it

inline constexpr std::size_t reply_bytes = std::size_t{64} << 20;
inline constexpr std::size_t reply_buckets = 2'000'000;
inline constexpr std::size_t reply_values = 4'000'000;  // JSON values outside bucket lists
inline constexpr std::size_t held_bytes = std::size_t{384} << 20;  // all answers to one request

// The largest count that a JavaScript number holds exactly.
inline constexpr std::uint64_t count = (std::uint64_t{1} << 53) - 1;

}  // namespace crosstally::limits
