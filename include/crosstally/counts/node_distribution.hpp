#pragma once

#include "crosstally/counts/request.hpp"
#include "crosstally/counts/value_slicer.hpp"

namespace crosstally {

// The values of a number or date field in one node's cohort, in the network's unit. A record's
// values count as often as they occur. An entity's distinct values count once each.
class NodeDistribution {
 public:
  NodeDistribution(CohortPtr cohort, const AggregationSpec& spec);

  const NodeConfig& node() const { return cohort_->node(); }
  bool is_available() const { return slicer_.has_value(); }

  // Whether the stats and slices hold all its values. If not, they hold none.
  bool is_known() const;
  Stats stats() const;
  std::vector<Slice> slices() const;

  // Asks what it takes to count each entity's values once.
  void refine();
  // Asks more exactly where the values within these spans lie.
  void narrow(std::span<const Span> spans);

  bool is_contradicted() const { return slicer_ && slicer_->is_contradicted(); }
  void explain_stats(Causes& causes) const;
  // Adds why some slice is not one value.
  void explain_slices(Causes& causes) const;

 private:
  bool counts_as_records() const;
  std::optional<std::vector<Slice>> entities_by_value() const;

  CohortPtr cohort_;
  const AggregationSpec* spec_;
  NodeField field_;
  std::optional<ValueSlicer> slicer_;

  // The entities that hold each value: one list, or a count for each.
  const Question* list_ = nullptr;
  std::map<double, AskedCount> counts_;
};

}  // namespace crosstally
