#pragma once

#include "crosstally/counts/cohort.hpp"
#include "crosstally/counts/grid.hpp"

namespace crosstally {

// Where a node's values of a field are expected to lie, so that a histogram can be asked for
// before its stats have come.
class ExpectedRange {
 public:
  // From the node's earlier stats, or else from the dictionary. Nothing if neither tells.
  static std::optional<ExpectedRange> find(const NodeMemory& memory, std::string_view name,
                                           const NodeField& field);
  // Notes that this range has served.
  void keep(NodeMemory& memory, const std::string& name) const;
  // Changes the memory as seldom as it can, since the cache knows only the grids that were asked.
  static void learn(NodeMemory& memory, const std::string& name, const Stats& stats, bool has_lists,
                    const Interval& automatic);

  const Stats& values() const { return known_.range; }
  bool has_lists() const { return known_.has_lists; }
  // The widest automatic interval so far. Neither member is set if there has been none.
  Interval usual_interval() const { return {known_.width, known_.calendar}; }

  // Whether all these values are within the range and a margin around it.
  bool holds(const Stats& stats) const { return stats.min >= low() && stats.max <= high(); }
  // The records that have no value beyond that margin. Asking for those with a value within it
  // would not do: a record's other values could spread a histogram without bound.
  Filter without_outliers(std::string_view name) const;

 private:
  explicit ExpectedRange(const NodeMemory::Numbers& known) : known_(known) {}
  double margin() const;
  double low() const;
  double high() const;

  NodeMemory::Numbers known_;
};

}  // namespace crosstally
