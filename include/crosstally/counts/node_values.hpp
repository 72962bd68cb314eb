#pragma once

#include <map>
#include <string>
#include <vector>

#include "crosstally/counts/cohort.hpp"
#include "crosstally/counts/known_values.hpp"
#include "crosstally/counts/request.hpp"

namespace crosstally {

// Asks one node for a field's values. It starts with the node's whole list, or the head of it,
// and further questions make that more exact.
class NodeValues {
 public:
  NodeValues(CohortPtr cohort, const AggregationSpec& spec);

  // Lasts until this is next called.
  KnownValues known();
  // Adds why `known` is not certain.
  void explain(Causes& causes) const;
  // Whether a bucket passes the total, or a whole list and the missing records do not cover it.
  bool is_contradicted() const;

  // Asks for the counts that the node's own list leaves in doubt.
  void refine();

  // Whether the list is a head, and a longer one may yet be had.
  bool can_widen() const;
  // Asks for a longer head if that may do, and otherwise for the whole list.
  void widen(bool whole);
  // How many values `look_up` can take.
  std::size_t most_lookups() const;
  // Asks for the true counts of these values, unless it has before.
  void look_up(Strings values);

 private:
  // By the network's value.
  using Counts = ankerl::unordered_dense::map<std::string_view, Bounds>;
  struct Extent {
    Count sum = 0;  // with the missing records
    Count highest = 0;
  };
  struct Cut {
    Count undercount = 0;
    Count unlisted_at_most = 0;
  };

  Source& source() const { return cohort_->source(); }
  bool is_declared_single_valued() const;
  void ask_list(std::size_t limit);
  void recount(std::string_view value);
  void count_mapped_values();

  // The longest list that has come, or null.
  const Question* list() const;
  Extent extent_of(const Answer& list) const;
  Cut cut_of(const Answer& list) const;
  Counts listed_counts(const Answer& list, const Cut& cut) const;
  void correct(Counts& counts) const;

  CohortPtr cohort_;
  const AggregationSpec* spec_;
  NodeField field_;
  ScopePtr scope_;  // the cohort's, or those of its records that `contains` finds

  std::vector<const Question*> lists_;  // each longer than the last
  std::vector<const Question*> lookups_;
  std::map<std::string, AskedCount, std::less<>> recounts_;
  std::optional<AskedCount> unmapped_;
  BucketList derived_;
};

}  // namespace crosstally
