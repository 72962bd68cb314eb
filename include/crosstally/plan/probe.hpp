#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "crosstally/base/dates.hpp"
#include "crosstally/base/result.hpp"
#include "crosstally/filter/filter.hpp"
#include "crosstally/reply/masking.hpp"

// A node's plan is a list of probes: small questions, each about one filter.
namespace crosstally {

// The records that a probe is about, in the node's own terms.
struct Scope {
  Filter filter;
  std::string fingerprint;  // short, as the key of every probe repeats it
};
using ScopePtr = std::shared_ptr<const Scope>;

ScopePtr make_scope(Filter filter);

enum class Measure : std::uint8_t { count, terms, stats, histogram, hits };

struct HitsSpec;
class Hits;

struct Probe {
  Measure measure = Measure::count;
  ScopePtr scope;
  std::string field;  // as the node spells it

  std::size_t limit = 0;  // terms: the commonest values only; 0 for all
  Strings only;           // terms: just these matter. The scope already requires one of them

  std::string percents;  // stats: a JSON list of percentiles, whose neighbouring values are wanted

  double interval = 0;                 // histogram: buckets start at its multiples,
  Calendar calendar = Calendar::none;  // or at the start of each such unit

  // count and terms: counts entities, as the distinct values of this field, in place of records.
  std::string entity_id;
  // Set where that field may be nested, so that one record may hold several entities. Besides being
  // in `scope`, the record must match this when cut down to the child that holds the id.
  ScopePtr entity_scope;

  std::shared_ptr<const HitsSpec> hits;
};

std::string probe_key(const Probe& probe);

struct Stats {
  Count count = 0;  // of values
  double min = 0;
  double max = 0;
  double sum = 0;

  Stats& operator+=(const Stats& other);
};

// The shards or index partitions behind an answer.
struct Partitions {
  Count total = 1;
  Count failed = 0;
};

// The histograms that a node can give of some values. For any other, each bucket is counted.
enum class Histograms : std::uint8_t { any, whole_intervals, none };

struct Answer {
  // count and hits: the records in scope. terms: those without a value, unless `__missing__` is a
  // bucket.
  Count count = 0;
  // terms: values, with booleans as "true" and "false". histogram: lower bounds, as numbers.
  // stats with `percents`: some values in ascending order, each with its place among all, from 1.
  BucketList buckets;
  Stats stats;
  Histograms histograms = Histograms::any;  // stats: of the same values
  // count and hits: set if the node counts records that it will not show. It shows this many.
  std::optional<Count> readable;

  // terms: set when the list may be cut. No value left out has more records than this.
  std::optional<Count> unlisted_at_most;
  // terms: set when the list may be cut and the node does not say by how much. Each of its shards
  // listed this many values, or all that it has.
  std::size_t listed_by_each_shard = 0;
  // How far `count`, or a bucket's count, may fall short of the truth. It is never above it.
  Count undercount = 0;
  // The node holds values that it did not index, such as very long ones. Asking for more does not
  // help: this, and not a cut, is then the cause of `undercount` and `unlisted_at_most`.
  bool has_unindexed_values = false;
  // The counts are as the node showed them, under these rules. A kind sets what the reply says of
  // them, and the node's settings are added to that.
  Masking masking;
  // A node may show the part of a count that the user can read, and hide a small rest. This is the
  // most that it hides from `count` or `stats`, and from each bucket that is named.
  Count hidden = 0;
  std::map<std::string, Count, std::less<>> hidden_by_value;

  // The node answered from part of its records, so the numbers are lower bounds.
  MaybeProblem caveat;
  Partitions partitions;

  // Null when the scope is empty and no node was asked.
  std::shared_ptr<const Hits> hits;
  std::size_t hits_bytes = 0;

  // What the node proves by showing this count.
  Bounds bounds_of(Count shown) const { return masking.bounds_of(shown) += {0, undercount}; }
  Bounds count_bounds() const { return bounds_of(count) += {0, hidden}; }
  Count hidden_from(std::string_view value) const;
  bool is_masked() const { return masking || hidden > 0 || !hidden_by_value.empty(); }
  bool has_exact_counts() const { return undercount == 0 && !is_masked(); }
  bool offers_histogram(double interval) const;
  // With the lowest count that a mask allows, and the same mean. Empty if the count is hidden.
  Stats proven_stats() const;
  // terms: whether the list may leave values out.
  bool is_cut() const { return listed_by_each_shard > 0 || unlisted_at_most.value_or(0) > 0; }
  void keep(std::unique_ptr<Hits> found);
  std::size_t bytes() const { return sizeof(Answer) + buckets.bytes() + hits_bytes; }
};

}  // namespace crosstally
