#pragma once

#include <optional>
#include <string>
#include <vector>

#include "crosstally/base/dates.hpp"
#include "crosstally/config/config.hpp"
#include "crosstally/filter/sqon.hpp"

namespace crosstally {

// Neither member set means an automatic interval.
struct Interval {
  double width = 0;
  Calendar calendar = Calendar::none;

  bool operator==(const Interval&) const = default;
};

struct RangeSpec {
  Json label;  // key, from and to, as the result repeats them
  Filter filter;
};

enum class BucketOrder : std::uint8_t { count, dictionary, key };

struct AggregationSpec {
  std::string field;     // canonical
  std::string spelling;  // its name in the request and the result
  std::string path;      // in the request

  std::size_t top = 0;   // 0 for all values
  std::string contains;  // case folded
  Strings values;        // sorted; empty for all
  BucketOrder order = BucketOrder::count;
  bool by_node = false;
  bool cardinality = false;
  bool include_missing = true;
  bool wants_values = false;

  bool stats = false;
  std::vector<double> percentiles;
  std::optional<Interval> histogram;
  std::optional<std::vector<RangeSpec>> ranges;

  bool counts_entities = false;
  std::vector<AggregationSpec> inner;  // of each bucket

  bool wants_value(std::string_view value) const;
  // Whether only some values are wanted. The sentinels are then left out.
  bool selects_values() const { return !contains.empty() || !values.empty(); }
  bool wants_numbers() const { return stats || !percentiles.empty() || histogram || ranges; }
  // A number or date with no options gives its stats.
  bool shows_stats() const { return stats || !wants_numbers(); }
};

struct CountRequest {
  const Entity* entity = nullptr;  // null when records are counted
  Filter filter;
  std::vector<AggregationSpec> aggregations;
  std::optional<bool> filter_themselves;  // unless given, only summaries do
};

// The filter that selects a value's bucket, or a sentinel's.
Filter bucket_filter(std::string_view field, std::string_view key);

// The refusal of a table with more groups than the limit, after its path.
std::string too_many_groups();

// Reads `count`, `filters`, `aggregations`, `include_missing` and `aggregations_filter_themselves`.
CountRequest read_count_request(const Input& request, const Config& config, Mentions& mentions);

}  // namespace crosstally
