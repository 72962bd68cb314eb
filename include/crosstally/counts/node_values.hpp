#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "crosstally/counts/value_counter.hpp"

namespace crosstally {

// Asks one node for a field's values. It starts with the node's whole list, or the head of it,
// and further questions make that more exact.
class NodeValues final : public ValueCounter {
 public:
  NodeValues(CohortPtr cohort, const AggregationSpec& spec, const NodeField& field);

  KnownValues known() override;
  void explain(Causes& causes) const override;
  bool is_contradicted() const override;
  void refine() override;
  bool is_waiting() const override;
  bool can_widen() const override;
  void widen(bool whole) override;
  std::optional<Count> likely_unlisted() const override;
  void bound_cut() override;
  std::size_t most_lookups() const override;
  void look_up(Strings values) override;

 private:
  struct Extent {
    Count sum = 0;  // with the missing records
    Count highest = 0;
  };
  struct Cut {
    Count undercount = 0;
    Count unlisted_at_most = 0;
  };

  Source& source() const { return cohort_->source(); }
  void ask_list(std::size_t limit);
  const Question* ask_lookup(Strings values) const;
  void look_up_ahead();
  void remember_leaders() const;
  void remember_use_ahead() const;
  void recount(std::string_view value);
  void count_mapped_values();
  std::optional<std::string_view> network_value(std::string_view stored) const;

  // The longest list that has come, or null.
  const Question* list() const;
  Extent extent_of(const Answer& list) const;
  Cut cut_of(const Answer& list) const;
  Cut cut_of(const Answer& list, Count distinct_at_most) const;
  const Question* ask_distinct() const;
  ValueBounds listed_counts(const Answer& list, const Cut& cut) const;
  void correct(ValueBounds& counts) const;

  CohortPtr cohort_;
  const AggregationSpec* spec_;
  NodeField field_;
  Filter search_;  // finds the records that may hold a wanted value

  std::vector<const Question*> lists_;  // each longer than the last
  std::vector<const Question*> lookups_;
  std::set<std::string, std::less<>> needed_;  // the values that had to be looked up
  NodeMemory* memory_;                         // null inside a group
  const Question* lookup_ahead_ = nullptr;     // of the values that led in the last view
  const Question* distinct_ = nullptr;         // the number of values in the whole list
  const Question* distinct_ahead_ = nullptr;
  std::map<std::string, AskedCount, std::less<>> recounts_;
  std::optional<AskedCount> unmapped_;
  mutable std::set<std::string> changed_values_;  // holds the text of `network_value`
  BucketList derived_;
};

}  // namespace crosstally
