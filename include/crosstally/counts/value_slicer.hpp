#pragma once

#include <map>

#include "crosstally/counts/measured_records.hpp"
#include "crosstally/counts/slices.hpp"

namespace crosstally {

// Finds where the values of some records lie, in the node's own unit, by ever narrower histograms.
// A value counts as often as it occurs.
class ValueSlicer {
 public:
  // `records` is a cohort of records, and `name` the field's in the network. A node that can is
  // asked at once for the values around its own `percents`, which is enough if it is the only node.
  ValueSlicer(CohortPtr records, std::string_view name, std::span<const double> percents = {});

  // Null until they have come.
  const Stats* stats() const;
  // What a mask leaves of them.
  Stats proven_stats() const;
  bool is_masked() const;
  // Whether no record holds two values. Only then does a range of records hold just that range.
  bool is_single_valued() const;

  // They hold every value once.
  std::vector<Slice> slices() const;
  // Each distinct value. Nothing until all are known.
  std::optional<std::vector<double>> distinct_values() const;

  // Asks for the slices that `is_wanted` chooses to be split, unless they are more than `most`.
  void split(const std::function<bool(const Slice&)>& is_wanted, std::size_t most);
  // Asks what shows every distinct value, unless there seem to be more than `most`.
  void split_all(std::size_t most);

  bool is_contradicted() const;
  void explain_stats(Causes& causes) const;
  void explain_splits(Causes& causes) const;

 private:
  // From the first up to but without the second. Infinite for all values.
  using Edges = std::pair<double, double>;
  // What was asked about the values within some edges.
  struct Split {
    const Question* stats = nullptr;
    const Question* list = nullptr;  // of the values themselves, or a histogram
  };
  struct Leaf {
    Slice slice;
    std::optional<Edges> edges;  // unless it cannot be split
    bool is_repeats = false;     // its values occur in other leaves too
  };
  struct Leaves {
    std::vector<Leaf> all;
    bool is_contradicted = false;
  };

  std::vector<Slice> slices_between_ranks() const;
  Leaves leaves() const;
  void descend(Edges edges, Slice slice, Leaves& leaves) const;
  bool descend_list(const Question& list, const Slice& parent, const Stats* stats,
                    Leaves& leaves) const;
  Slice slice_within(Edges edges, Count count) const;

  bool is_whole_numbers() const;
  double finest_width(Edges edges) const;
  double root_width(double most_unit_buckets) const;
  ScopePtr scope_within(Edges edges) const;
  void ask(const Leaf& leaf, bool wants_all);

  CohortPtr records_;
  NodeField field_;
  MeasuredRecords measured_;
  const Question* stats_;
  AskedCount missing_;
  std::map<Edges, Split> splits_;
  int rounds_ = 0;
};

}  // namespace crosstally
