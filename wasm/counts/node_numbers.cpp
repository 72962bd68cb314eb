#include "crosstally/counts/node_numbers.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"

namespace crosstally {
namespace {

// Each counted bucket costs the node a search.
constexpr double most_counted_buckets = 1'500;
// With this few buckets, counting each is cheaper than a list of all their days.
constexpr double few_buckets = 12;
constexpr double most_days = 20'000;
// A grid of this many buckets still serves when a filter leaves a twentieth of the range.
constexpr double grid_buckets = 500;

Interval interval_of(const Probe& histogram) { return {histogram.interval, histogram.calendar}; }

// The indices of the buckets that may hold these values.
std::vector<double> buckets_over(const Stats& values, const Interval& interval) {
  // Rounding may put an extreme value in the next bucket out.
  const int margin = has_exact_edges(interval) ? 0 : 1;
  std::vector<double> indices(static_cast<std::size_t>(bucket_span(interval, values) + 2 * margin));
  double index = bucket_index(interval, values.min) - margin;
  for (double& each : indices) each = index++;
  return indices;
}

}  // namespace

NodeNumbers::NodeNumbers(CohortPtr cohort, const AggregationSpec& spec)
    : cohort_(std::move(cohort)),
      spec_(&spec),
      field_(cohort_->source().vocabulary().find(spec.field)),
      memory_(cohort_->source().memory()) {
  if (!is_available()) {
    cohort_->source().note_lacking(spec.field);
    return;
  }
  missing_ = cohort_->count(leaf(Op::missing, spec.field));
  if (spec.shows_stats() || spec.histogram || !spec.percentiles.empty()) {
    measured_.emplace(*cohort_, spec.field, field_);
    stats_ = cohort_->source().ask_optional(
        {.measure = Measure::stats, .scope = measured_->scope(), .field = field_.field->name});
  }
  if (spec.histogram && memory_) ask_ahead();
  if (!spec.ranges) return;
  // A range is counted by the very filter that selects it, so any bound will do.
  for (const RangeSpec& range : *spec.ranges) ranges_.push_back(cohort_->count(range.filter));
}

Bounds NodeNumbers::within_total(Bounds count) const {
  return count.within(cohort_->size().bounds().most);
}

Bounds NodeNumbers::in_range(std::size_t range) const {
  return is_available() ? within_total(ranges_[range].bounds()) : Bounds();
}

Stats NodeNumbers::stats() const {
  return stats_ && stats_->answer() ? converted_stats(stats_->answer()->proven_stats(), field_)
                                    : Stats{};
}

bool NodeNumbers::has_exact_stats() const {
  return stats_ && stats_->answer() && stats_->answer()->has_exact_counts() &&
         measured_->lost_at_most() == 0;
}

bool NodeNumbers::is_single_valued() const {
  return has_exact_stats() && stats().count + missing().most == cohort_->size().bounds().least;
}

NodeNumbers::Method NodeNumbers::method_for(const Interval& interval) const {
  // A node's own histogram would lack the records that also hold a code.
  if (measured_->lost_at_most() > 0) return Method::by_counting;
  return method_for(interval, stats(), !is_single_valued());
}

NodeNumbers::Method NodeNumbers::method_for(const Interval& interval, const Stats& values,
                                            bool has_lists) const {
  // A node's own histogram counts records, or the children of a nested field.
  if (cohort_->is_by_id() || field_.field->has_children()) return Method::by_counting;
  // Its edges would be in the node's unit.
  if (field_.converts()) return Method::by_counting;
  // It would also put 0.3 in the bucket from 0.2, as 0.3 / 0.1 falls short of 3.
  if (!has_exact_edges(interval)) return Method::by_counting;
  const Answer* measured = stats_->answer();
  if (measured && !measured->offers_histogram(interval.width)) return Method::by_counting;
  if (interval.calendar == Calendar::none || node().can.calendar) return Method::native;
  if (interval.calendar == Calendar::day) return Method::from_days;
  // Adding up days would count twice a record with two dates in one month.
  const bool has_few_days = bucket_span({.calendar = Calendar::day}, values) <= most_days;
  return !has_lists && has_few_days && bucket_span(interval, values) > few_buckets
             ? Method::from_days
             : Method::by_counting;
}

double NodeNumbers::affordable_buckets(const Interval& interval) const {
  const bool is_counted = stats().count > 0 && method_for(interval) == Method::by_counting;
  return is_counted ? most_counted_buckets : static_cast<double>(limits::histogram_buckets);
}

Probe NodeNumbers::list_probe(ScopePtr scope, const Interval& interval) const {
  const bool is_native = interval.calendar == Calendar::none || node().can.calendar;
  const Interval sent = is_native ? interval : Interval{.width = day_ms};
  return {.measure = Measure::histogram,
          .scope = std::move(scope),
          .field = field_.field->name,
          .interval = sent.width,
          .calendar = sent.calendar};
}

// The interval follows from the stats, so a histogram that waited for them would take two rounds.
void NodeNumbers::ask_ahead() {
  // A mask would blur a fine grid, and each count of entities is costly.
  if (node().masking || cohort_->is_by_id() || field_.field->guessed) return;
  // Only its stats tell whether such a node's own histogram is right, and is masked.
  if (node().can.reads_masking) return;
  expected_ = ExpectedRange::find(*memory_, spec_->field, field_);
  if (!expected_) return;
  const Stats& values = expected_->values();
  const bool is_automatic = *spec_->histogram == Interval{};
  const Interval likely = is_automatic ? expected_->usual_interval() : *spec_->histogram;
  const bool has_likely = likely != Interval{};
  // Where a record may be in two buckets, they cannot be added up to wider ones.
  const Interval grid = is_automatic && !(has_likely && expected_->has_lists())
                            ? round_interval(values, grid_buckets, field_.type, is_integral())
                            : likely;
  // A node without calendars lists days for every grid, so the likely interval tells if that pays.
  const bool is_short = grid.calendar == Calendar::day;
  const Method method =
      method_for(has_likely && !is_short ? likely : grid, values, expected_->has_lists());
  Source& source = cohort_->source();
  if (method != Method::by_counting) {
    if (bucket_span(grid, values) > grid_buckets) return;
    source.ask_ahead(1, [&] {
      const Filter expected = expected_->without_outliers(spec_->field);
      grid_ = source.ask_optional(list_probe(source.narrow(measured_->scope(), expected), grid));
    });
  } else if (has_likely && bucket_span(likely, values) <= grid_buckets) {
    const std::vector<double> indices = buckets_over(values, likely);
    source.ask_ahead(indices.size(), [&] {
      for (const double index : indices)
        cohort_->count(histogram_filter(spec_->field, likely, index));
    });
  }
}

// Whether this round's answers prove that the grid adds up to the histogram at this interval.
bool NodeNumbers::can_use_grid(const Interval& interval) const {
  const Answer* answer = grid_ ? grid_->answer() : nullptr;
  if (!answer || !answer->has_exact_counts() || !has_exact_stats()) return false;
  const Interval fine = interval_of(grid_->probe);
  if (!expected_->holds(stats()) || !has_exact_edges(interval) || !is_made_of(interval, fine))
    return false;
  Count listed = 0;
  for (const Bucket bucket : answer->buckets) listed = sum_of(listed, bucket.count);
  if (is_single_valued()) return listed == stats().count;
  const bool is_same =
      fine == interval || (fine.width == day_ms && interval.calendar == Calendar::day);
  return is_same && sum_of(listed, missing().most) >= cohort_->size().bounds().least;
}

// A later round may show values that the grid leaves out, before the job has asked for more.
bool NodeNumbers::is_list_outdated() const {
  return list_ && list_ == grid_ && !can_use_grid(interval_);
}

void NodeNumbers::ask_histogram(const Interval& interval) {
  if (stats().count == 0) return;
  const bool uses_grid = can_use_grid(interval);
  if (uses_grid) {
    expected_->keep(*memory_, spec_->field);
  } else if (memory_ && has_exact_stats()) {
    const Interval automatic = *spec_->histogram == Interval{} ? interval : Interval{};
    ExpectedRange::learn(*memory_, spec_->field, stats(), !is_single_valued(), automatic);
  }
  Source& source = cohort_->source();
  const Method method = method_for(interval);
  const bool is_counted = !uses_grid && method == Method::by_counting;
  const bool has_other_list = list_ && (list_ == grid_) != uses_grid;
  if (std::exchange(interval_, interval) != interval || is_counted == (list_ != nullptr) ||
      has_other_list) {
    if (list_) source.drop(std::exchange(list_, nullptr));
    counted_.clear();
  }
  if (!is_counted) {
    if (list_) return;
    list_ =
        source.ask_optional(uses_grid ? grid_->probe : list_probe(measured_->scope(), interval));
    return;
  }
  for (const double index : buckets_over(stats(), interval)) {
    if (counted_.contains(index)) continue;
    counted_.emplace(index, cohort_->count(histogram_filter(spec_->field, interval, index)));
  }
}

std::map<double, Bounds> NodeNumbers::answered_buckets() const {
  std::map<double, Bounds> buckets;
  for (const auto& [index, count] : counted_) buckets[index] = count.bounds();
  if (!list_ || !list_->answer()) return buckets;
  const Interval sent = interval_of(list_->probe);
  for (const Bucket bucket : list_->answer()->buckets) {
    const Bounds count = list_->answer()->bounds_of(bucket.count);
    if (bucket.count == 0 && !list_->answer()->masking) continue;
    const double index = index_of_start(sent, parse_number(bucket.key).value_or(0));
    buckets[sent == interval_ ? index : bucket_index(interval_, bucket_start(sent, index))] +=
        count;
  }
  return buckets;
}

KnownHistogram NodeNumbers::histogram(const Interval& interval, Causes& causes) const {
  if (!is_available() || (has_exact_stats() && stats().count == 0)) return {};
  const Count total = cohort_->size().bounds().most;
  if (interval_ != interval || is_list_outdated()) {
    // Without stats the histogram is never asked for, and their cause stands for it.
    if (stats().count > 0) causes.add(cause::pending, node());
    return {.unlisted_at_most = total};
  }
  const Answer* measured = stats_->answer();
  KnownHistogram known{answered_buckets(),
                       measured ? sum_of(measured->undercount, measured->hidden) : total};
  known.unlisted_at_most =
      std::min(total, sum_of(known.unlisted_at_most, measured_->lost_at_most()));
  for (auto& [index, count] : known.buckets) count = within_total(count);
  for (const auto& [index, count] : counted_) count.explain(causes);
  if (list_) causes.add_doubt(*list_, node());
  if (list_)
    known.unlisted_at_most =
        list_->answer() ? std::min(list_->answer()->bounds_of(0).most, total) : total;
  return known;
}

void NodeNumbers::explain(Causes& causes) const {
  if (field_.is_withheld) causes.add(cause::withheld, node());
  if (missing_) missing_->explain(causes);
  if (stats_) causes.add_doubt(*stats_, node());
  if (measured_) measured_->explain(causes);
  for (const AskedCount& range : ranges_) range.explain(causes);
}

bool NodeNumbers::is_contradicted() const {
  const Bounds total = cohort_->size().bounds();
  const auto is_too_high = [&](const AskedCount& count) {
    return count.is_contradicted() || count.bounds().least > total.most;
  };
  if (!missing_) return false;
  if (is_too_high(*missing_) || std::ranges::any_of(ranges_, is_too_high)) return true;
  // The stats are of records, which may be more than those of the entities.
  if (!has_exact_stats() || cohort_->is_by_id()) return false;
  const bool leaves_records_out = sum_of(stats().count, missing().most) < total.least;
  const bool has_values_of_no_record = stats().count > 0 && missing().least >= total.most;
  return leaves_records_out || has_values_of_no_record || is_histogram_contradicted();
}

bool NodeNumbers::is_histogram_contradicted() const {
  if (is_list_outdated()) return false;
  std::map<double, Bounds> buckets = answered_buckets();
  const bool has_list = list_ && list_->answer() && list_->answer()->undercount == 0;
  const auto is_exact = [](const auto& entry) { return entry.second.is_exact(); };
  if (!has_list && (counted_.empty() || !std::ranges::all_of(buckets, is_exact))) return false;

  const Bounds total = cohort_->size().bounds();
  std::erase_if(buckets, [](const auto& entry) { return entry.second.least == 0; });
  Count sum = 0;
  for (const auto& [index, count] : buckets) {
    if (count.least > total.most) return true;
    sum = sum_of(sum, count.least);
  }
  if (sum > stats().count || sum_of(sum, missing().most) < total.least) return true;
  if (buckets.empty()) return stats().count > 0;
  // A node may store a value less precisely than its stats give it.
  const auto holds = [&](double index, double value) {
    const double rounding = std::abs(value) * 0x1p-22;
    return value >= bucket_start(interval_, index) - rounding &&
           value <= bucket_start(interval_, index + 1) + rounding;
  };
  return !holds(buckets.begin()->first, stats().min) ||
         !holds(buckets.rbegin()->first, stats().max);
}

}  // namespace crosstally
