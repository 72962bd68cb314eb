#pragma once

#include <map>
#include <vector>

#include "crosstally/counts/grid.hpp"
#include "crosstally/job/source.hpp"

namespace crosstally {

// What one node has told us about one number or date field.
class NodeNumbers {
 public:
  NodeNumbers(Source& source, const AggregationSpec& spec, ScopePtr scope);

  bool is_available() const { return field_.can_measure; }
  bool is_integral() const { return !is_available() || field_.field->is_integral(); }
  const std::string& node_id() const { return source_->node().id; }

  Count not_available() const { return is_available() ? 0 : records_->count(); }
  Count missing() const { return missing_ ? missing_->count() : 0; }
  Stats stats() const { return stats_ ? stats_->answer()->stats : Stats{}; }
  Count in_range(std::size_t range) const { return is_available() ? ranges_[range]->count() : 0; }

  // The most buckets that the node can be asked for at this interval.
  double affordable_buckets(const Interval& interval) const;
  void ask_histogram(const Interval& interval);

  // Records by bucket index. Nothing until the node has answered for this interval.
  std::optional<std::map<double, Count>> histogram(const Interval& interval) const;

 private:
  enum class Method : std::uint8_t { native, from_days, by_counting };
  Method method_for(const Interval& interval) const;

  Source* source_;
  const AggregationSpec* spec_;
  NodeField field_;
  ScopePtr scope_;

  const Question* records_ = nullptr;
  const Question* missing_ = nullptr;
  const Question* stats_ = nullptr;
  std::vector<const Question*> ranges_;

  Interval asked_;
  double first_counted_ = 0;
  std::vector<const Question*> histogram_;  // one list, or a count for each bucket
};

}  // namespace crosstally
