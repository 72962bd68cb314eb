#include "crosstally/counts/node_numbers.hpp"

#include "crosstally/base/limits.hpp"

namespace crosstally {
namespace {

// Each counted bucket costs the node a search.
constexpr double most_counted_buckets = 1'500;
// With this few buckets, counting each is cheaper than a list of all their days.
constexpr double few_buckets = 12;
constexpr double most_days = 20'000;

}  // namespace

NodeNumbers::NodeNumbers(Source& source, const AggregationSpec& spec, ScopePtr scope)
    : source_(&source),
      spec_(&spec),
      field_(source.vocabulary().find(spec.field)),
      scope_(std::move(scope)) {
  if (!is_available()) source.note_lacking(spec.field);
  if (!is_available() || spec.histogram) records_ = source.ask_count(scope_);
  if (!is_available()) return;

  missing_ = source.ask_count(source.narrow_locally(scope_, leaf(Op::missing, field_.field->name)));
  if (spec.stats || spec.histogram || !spec.ranges) {
    stats_ = source.ask({.measure = Measure::stats, .scope = scope_, .field = field_.field->name});
  }
  if (!spec.ranges) return;
  // A range is counted by the very filter that selects it, so any bound will do.
  for (const RangeSpec& range : *spec.ranges) {
    ranges_.push_back(source.ask_count(source.narrow(scope_, range.filter)));
  }
}

NodeNumbers::Method NodeNumbers::method_for(const Interval& interval) const {
  // A node's own histogram of a nested field counts children.
  if (field_.field->has_children()) return Method::by_counting;
  // It would also put 0.3 in the bucket from 0.2, as 0.3 / 0.1 falls short of 3.
  if (!has_exact_edges(interval)) return Method::by_counting;
  if (interval.calendar == Calendar::none || source_->node().can.calendar) return Method::native;
  if (interval.calendar == Calendar::day) return Method::from_days;
  // Adding up days would count twice a record with two dates in one month.
  const bool is_single_valued = stats().count + missing() == records_->count();
  const bool has_few_days = bucket_span({.calendar = Calendar::day}, stats()) <= most_days;
  return is_single_valued && has_few_days && bucket_span(interval, stats()) > few_buckets
             ? Method::from_days
             : Method::by_counting;
}

double NodeNumbers::affordable_buckets(const Interval& interval) const {
  const bool is_counted = stats().count > 0 && method_for(interval) == Method::by_counting;
  return is_counted ? most_counted_buckets : static_cast<double>(limits::histogram_buckets);
}

void NodeNumbers::ask_histogram(const Interval& interval) {
  if (asked_ == interval || stats().count == 0) return;
  asked_ = interval;
  histogram_.clear();
  const Method method = method_for(interval);
  if (method != Method::by_counting) {
    const Interval sent = method == Method::native ? interval : Interval{.width = day_ms};
    histogram_.push_back(source_->ask({.measure = Measure::histogram,
                                       .scope = scope_,
                                       .field = field_.field->name,
                                       .interval = sent.width,
                                       .calendar = sent.calendar}));
    return;
  }
  // Rounding may put an extreme value in the next bucket out.
  const int margin = has_exact_edges(interval) ? 0 : 1;
  first_counted_ = bucket_index(interval, stats().min) - margin;
  const int buckets = static_cast<int>(bucket_span(interval, stats())) + 2 * margin;
  for (int i = 0; i < buckets; ++i) {
    Filter range = leaf(Op::range, spec_->field);
    range.lower = number_bound(bucket_start(interval, first_counted_ + i), true);
    range.upper = number_bound(bucket_start(interval, first_counted_ + i + 1), false);
    histogram_.push_back(source_->ask_count(source_->narrow(scope_, range)));
  }
}

std::optional<std::map<double, Count>> NodeNumbers::histogram(const Interval& interval) const {
  std::map<double, Count> counts;
  if (stats().count == 0) return counts;
  if (asked_ != interval) return {};
  double index = first_counted_;
  for (const Question* question : histogram_) {
    if (!question->answer()) return {};
    const bool is_counted = question->probe.measure == Measure::count;
    if (is_counted && question->count() > 0) counts[index] = question->count();
    ++index;
    for (const Bucket bucket : question->answer()->buckets) {
      if (bucket.count == 0) continue;
      Count& count = counts[index_of_start(interval, parse_number(bucket.key).value_or(0))];
      count = sum_of(count, bucket.count);
    }
  }
  return counts;
}

}  // namespace crosstally
