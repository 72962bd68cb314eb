#pragma once

#include "crosstally/counts/aggregator.hpp"

namespace crosstally {

// One entry of a result's `aggregations`: its values, its numbers, or both, and all inside them.
class Aggregation {
 public:
  Aggregation(const AggregationSpec& spec, AggregationTree& tree);

  const AggregationSpec& spec() const { return *spec_; }
  // A summary heeds every clause, where a facet ignores those on its own field.
  bool is_summary() const { return is_summary_; }

  void start(const CohortPtr& cohort);
  Bounds size(const Source& source) const { return cohorts_[source]->size().bounds(); }
  bool is_contradicted(const Source& source) const;
  void measure(Sources sources);
  MaybeProblem refine(Sources sources);
  // Adds its causes to those of what holds it.
  Json write(const ResultWriter& writer, Causes& outer_causes);

 private:
  const AggregationSpec* spec_;
  bool is_summary_;
  std::vector<AggregatorPtr> aggregators_;
  ByNode<CohortPtr> cohorts_;
};

// The caller's mistakes that show only once the field's type is known.
MaybeProblem check_aggregation(const AggregationSpec& spec, const NetworkTypes& types);

}  // namespace crosstally
