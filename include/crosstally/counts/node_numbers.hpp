#pragma once

#include <map>
#include <vector>

#include "crosstally/counts/cohort.hpp"
#include "crosstally/counts/expected_range.hpp"
#include "crosstally/counts/measured_records.hpp"

namespace crosstally {

// What is proven of one node's histogram.
struct KnownHistogram {
  std::map<double, Bounds> buckets;  // by index
  Count unlisted_at_most = 0;        // of any other bucket

  Bounds operator[](double index) const {
    const auto found = buckets.find(index);
    return found == buckets.end() ? Bounds{0, unlisted_at_most} : found->second;
  }
};

// Asks one node about one number or date field.
class NodeNumbers {
 public:
  NodeNumbers(CohortPtr cohort, const AggregationSpec& spec);

  const NodeConfig& node() const { return cohort_->node(); }
  bool is_available() const { return field_.can_measure; }
  bool is_integral() const {
    return !is_available() || (field_.field->is_integral() && !field_.converts());
  }

  Bounds not_available() const { return is_available() ? Bounds() : cohort_->size().bounds(); }
  Bounds missing() const { return missing_ ? missing_->bounds() : Bounds(); }
  Stats stats() const;
  Bounds in_range(std::size_t range) const;

  // The most buckets that the node can be asked for at this interval.
  double affordable_buckets(const Interval& interval) const;
  void ask_histogram(const Interval& interval);
  KnownHistogram histogram(const Interval& interval, Causes& causes) const;

  // Adds why any count but the histogram's is not exact.
  void explain(Causes& causes) const;
  // Whether the total, the missing records, the stats and the histogram cannot all be true.
  bool is_contradicted() const;

 private:
  enum class Method : std::uint8_t { native, from_days, by_counting };
  Method method_for(const Interval& interval, const Stats& values, bool has_lists) const;
  Method method_for(const Interval& interval) const;
  Probe list_probe(ScopePtr scope, const Interval& interval) const;
  void ask_ahead();
  bool can_use_grid(const Interval& interval) const;
  bool is_list_outdated() const;
  bool is_single_valued() const;
  bool has_exact_stats() const;
  Bounds within_total(Bounds count) const;
  std::map<double, Bounds> answered_buckets() const;
  bool is_histogram_contradicted() const;

  CohortPtr cohort_;
  const AggregationSpec* spec_;
  NodeField field_;

  std::optional<AskedCount> missing_;
  std::optional<MeasuredRecords> measured_;  // with `stats_`
  const Question* stats_ = nullptr;
  std::vector<AskedCount> ranges_;

  // The histogram at `interval_` is one list, or a count for each bucket.
  Interval interval_;
  const Question* list_ = nullptr;
  std::map<double, AskedCount> counted_;

  NodeMemory* memory_;  // null inside a group
  std::optional<ExpectedRange> expected_;
  // A histogram of the expected range that was asked ahead. It becomes `list_` if the stats show
  // that the wanted one can be added up from it.
  const Question* grid_ = nullptr;
};

}  // namespace crosstally
