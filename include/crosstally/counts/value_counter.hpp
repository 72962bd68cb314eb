#pragma once

#include "crosstally/counts/cohort.hpp"
#include "crosstally/counts/known_values.hpp"
#include "crosstally/counts/request.hpp"

namespace crosstally {

// Asks one node how many of a cohort hold each value of a field.
class ValueCounter {
 public:
  ValueCounter() = default;
  ValueCounter(const ValueCounter&) = delete;
  ValueCounter& operator=(const ValueCounter&) = delete;
  virtual ~ValueCounter() = default;

  // Lasts until this is next called.
  virtual KnownValues known() = 0;
  // Adds why `known` is not certain.
  virtual void explain(Causes& causes) const = 0;
  // Whether a bucket passes the total, or all the buckets together do not cover it.
  virtual bool is_contradicted() const = 0;

  // Asks for the counts that the node's answers leave in doubt.
  virtual void refine() = 0;
  // Whether something that it asked has yet to be answered.
  virtual bool is_waiting() const = 0;

  // Whether the node has listed only its commonest values, and more may yet be had.
  virtual bool can_widen() const { return false; }
  // Asks for more of them if that may do, and otherwise for all.
  virtual void widen(bool /*whole*/) {}
  // What a value that the list leaves out will likely have at most, after `bound_cut`. Nothing if
  // that cannot be asked.
  virtual std::optional<Count> likely_unlisted() const { return {}; }
  // Asks for what bounds the counts that the node's shards cut from the list.
  virtual void bound_cut() {}
  // How many values `look_up` can take.
  virtual std::size_t most_lookups() const = 0;
  // Asks for the true counts of these values, unless it has before.
  virtual void look_up(Strings values) = 0;
};

// For a cohort whose values the node cannot list with their counts.
std::unique_ptr<ValueCounter> count_value_by_value(CohortPtr cohort, const AggregationSpec& spec);

}  // namespace crosstally
