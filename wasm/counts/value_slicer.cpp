// Widths are powers of two. A double holds such edges exactly, so a value on an edge falls on the
// same side in a histogram and in a range filter.
#include "crosstally/counts/value_slicer.hpp"

#include <bit>
#include <cmath>

#include "crosstally/base/json_text.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally {
namespace {

constexpr std::pair<double, double> all_values{-HUGE_VAL, HUGE_VAL};
constexpr double most_buckets = 1'024;
// Whole numbers get a bucket each over this span, and over the wider one if nothing else will do.
constexpr double usual_unit_buckets = 4'096;
constexpr double most_unit_buckets = 50'000;
// A node that can list numbers is asked for a slice's own values once they are this few.
constexpr Count most_listed = 2'000;
// Writes can move a percentile from slice to slice for ever.
constexpr int most_rounds = 16;

double power_of_two_from(double least) {
  int exponent = 0;
  const double fraction = std::frexp(least, &exponent);  // from a half up to 1
  return std::ldexp(std::ceil(2 * fraction), exponent - 1);
}

// With four buckets for each value, few hold more than the two that stats can tell.
double buckets_for(Count values) {
  return std::min(most_buckets, power_of_two_from(4 * static_cast<double>(values)));
}

bool is_whole(double number) { return number == std::floor(number); }

const Stats* exact_stats(const Question* question) {
  const Answer* answer = question ? question->answer() : nullptr;
  return answer && answer->has_exact_counts() ? &answer->stats : nullptr;
}

std::string percents_for(const NodeConfig& node, std::span<const double> percents) {
  if (percents.empty() || !node.can.percentiles) return {};
  JsonText out;
  out.open('[');
  for (const double percent : percents) out.number(percent);
  return out.close(']').take();
}

}  // namespace

ValueSlicer::ValueSlicer(CohortPtr records, std::string_view name, std::span<const double> percents)
    : records_(std::move(records)),
      field_(records_->source().vocabulary().find(name)),
      measured_(*records_, name, field_),
      stats_(
          records_->source().ask_optional({.measure = Measure::stats,
                                           .scope = measured_.scope(),
                                           .field = field_.field->name,
                                           .percents = percents_for(records_->node(), percents)})),
      missing_(records_->count(leaf(Op::missing, name))) {}

const Stats* ValueSlicer::stats() const {
  return stats_->answer() ? &stats_->answer()->stats : nullptr;
}

bool ValueSlicer::is_single_valued() const {
  return stats() && !is_masked() && measured_.lost_at_most() == 0 &&
         sum_of(stats()->count, missing_.bounds().most) <= records_->size().bounds().least;
}

bool ValueSlicer::is_masked() const { return stats() && stats_->answer()->is_masked(); }

Stats ValueSlicer::proven_stats() const {
  return stats() ? stats_->answer()->proven_stats() : Stats();
}

bool ValueSlicer::is_whole_numbers() const {
  return field_.field->is_integral() || field_.type == FieldType::date;
}

Slice ValueSlicer::slice_within(Edges edges, Count count) const {
  const auto [from, to] = edges;
  if (is_whole_numbers()) return {from, to - 1, count};
  if (field_.field->storage != Storage::float32) return {from, std::nextafter(to, from), count};
  const float last = std::nextafter(static_cast<float>(to), -HUGE_VALF);
  return {as_written(from, *field_.field), as_written(std::max<double>(from, last), *field_.field),
          count};
}

ValueSlicer::Leaves ValueSlicer::leaves() const {
  Leaves leaves;
  // Counting values that may not be there can only widen a percentile's span.
  const Count most = stats() ? stats_->answer()->masking.bounds_of(stats()->count).most : 0;
  if (proven_stats().count > 0) {
    descend(all_values, {stats()->min, stats()->max, most}, leaves);
  } else if (most > 0) {
    leaves.all.push_back({{-HUGE_VAL, HUGE_VAL, most}});
  }
  const Count hidden = stats() ? stats_->answer()->hidden : 0;
  if (hidden > 0) leaves.all.push_back({{-HUGE_VAL, HUGE_VAL, hidden}});
  return leaves;
}

void ValueSlicer::descend(Edges edges, Slice slice, Leaves& leaves) const {
  const auto found = splits_.find(edges);
  const Split split = found == splits_.end() ? Split() : found->second;
  const Stats* stats = exact_stats(edges == all_values ? stats_ : split.stats);
  if (stats && stats->count != slice.count) {
    leaves.is_contradicted = true;
    leaves.all.push_back({slice});
    return;
  }
  if (stats) slice = {stats->min, stats->max, stats->count};
  if (stats && slice.count == 2 && !slice.is_point()) {
    leaves.all.push_back({{slice.low, slice.low, 1}});
    leaves.all.push_back({{slice.high, slice.high, 1}});
  } else if (slice.is_point() || !split.list || !descend_list(*split.list, slice, stats, leaves)) {
    const bool can_split = !split.list && (edges == all_values || is_single_valued());
    leaves.all.push_back({slice, can_split ? std::optional(edges) : std::nullopt});
  }
}

// False if the list is of no use.
bool ValueSlicer::descend_list(const Question& list, const Slice& parent, const Stats* stats,
                               Leaves& leaves) const {
  const Answer* answer = list.answer();
  if (!answer || answer->is_cut() || answer->undercount > 0) return false;
  const double width = list.probe.interval;
  std::vector<std::pair<double, Count>> buckets;
  Count listed = 0;
  double sum_of_starts = 0;
  for (Bucket bucket : answer->buckets) {
    bucket.count = answer->masking.bounds_of(bucket.count).least;
    const auto key = parse_number(bucket.key);
    if (!key || bucket.count == 0) continue;
    const double start = width > 0 ? std::round(*key / width) * width : *key;
    buckets.emplace_back(start, bucket.count);
    listed = sum_of(listed, bucket.count);
    sum_of_starts += start * static_cast<double>(bucket.count);
  }
  // A record counts once in a bucket, so only where it may hold several values can some be left.
  const bool is_whole_list = is_single_valued() && !answer->is_masked();
  if (listed > parent.count || (listed < parent.count && is_whole_list)) {
    leaves.is_contradicted = true;
    return false;
  }
  // No value lies below the start of its bucket, so this sum shows that none lies above it.
  const bool are_starts =
      width == 0 || (width == 1 && stats && listed == parent.count && sum_of_starts == stats->sum);
  for (const auto& [start, count] : buckets) {
    const Edges edges{start, start + width};
    Slice slice = are_starts ? Slice{start, start, count} : slice_within(edges, count);
    slice.low = std::clamp(slice.low, parent.low, parent.high);
    slice.high = std::clamp(slice.high, parent.low, parent.high);
    if (slice.is_point() || edges.first == edges.second) {
      leaves.all.push_back({slice});
    } else {
      descend(edges, slice, leaves);
    }
  }
  if (listed < parent.count) {
    leaves.all.push_back(
        {.slice = {parent.low, parent.high, parent.count - listed}, .is_repeats = true});
  }
  return true;
}

// Empty unless the stats came with ranked values that agree with them.
std::vector<Slice> ValueSlicer::slices_between_ranks() const {
  const Stats* all = exact_stats(stats_);
  if (!all || stats_->answer()->buckets.size() == 0) return {};
  std::vector<Slice> slices;
  double low = all->min;
  Count passed = 0;
  for (const auto [key, place] : stats_->answer()->buckets) {
    const double value = parse_number(key).value_or(HUGE_VAL);
    if (value < low || value > all->max || place <= passed || place > all->count) return {};
    slices.push_back({low, value, place - passed - 1});
    slices.push_back({value, value, 1});
    low = value;
    passed = place;
  }
  slices.push_back({low, all->max, all->count - passed});
  return slices;
}

std::vector<Slice> ValueSlicer::slices() const {
  std::vector<Slice> slices = slices_between_ranks();
  if (!slices.empty() && splits_.empty()) return slices;
  slices.clear();
  for (const Leaf& each : leaves().all) slices.push_back(each.slice);
  return slices;
}

std::optional<std::vector<double>> ValueSlicer::distinct_values() const {
  if (!exact_stats(stats_)) return {};
  std::vector<double> values;
  for (const Leaf& each : leaves().all) {
    if (each.is_repeats) continue;
    if (!each.slice.is_point()) return {};
    values.push_back(each.slice.low);
  }
  return values;
}

// Narrower buckets would have edges that the node cannot tell apart.
double ValueSlicer::finest_width(Edges edges) const {
  const double largest = std::max({std::abs(edges.first), std::abs(edges.second), 0x1p-100});
  const double precision = field_.field->storage == Storage::float32 ? 0x1p-24 : 0x1p-53;
  return std::max(power_of_two_from(largest) * precision, is_whole_numbers() ? 1.0 : 0.0);
}

double ValueSlicer::root_width(double unit_buckets) const {
  const Stats& all = *stats();
  const bool seems_whole = is_whole(all.min) && is_whole(all.max) && is_whole(all.sum);
  const double finest = finest_width({all.min, all.max});
  if (is_masked()) {
    // Each bucket's count is a little uncertain, so more buckets would bound a rank less well.
    const Masking& masking = stats_->answer()->masking;
    const auto step = static_cast<double>(std::max(masking.below, masking.round_to));
    const double buckets =
        std::clamp(std::sqrt(static_cast<double>(all.count) / step), 1.0, most_buckets);
    return std::max(finest, power_of_two_from(all.max / buckets - all.min / buckets));
  }
  if (seems_whole && all.max - all.min < unit_buckets && finest <= 1) return 1;
  const double buckets = buckets_for(all.count);
  return std::max(finest, power_of_two_from(all.max / buckets - all.min / buckets));
}

ScopePtr ValueSlicer::scope_within(Edges edges) const {
  if (edges == all_values) return measured_.scope();
  Filter range = leaf(Op::range, field_.field->name);
  // The ends of all values are in range for the node's type, which an edge need not be.
  if (edges.first > stats()->min) range.lower = number_bound(edges.first, true);
  if (edges.second <= stats()->max || !is_whole_numbers()) {
    range.upper = is_whole_numbers() ? number_bound(edges.second - 1, true)
                                     : number_bound(edges.second, false);
  }
  if (!range.lower && !range.upper) range.lower = number_bound(stats()->min, true);
  return records_->source().narrow_locally(measured_.scope(), std::move(range));
}

void ValueSlicer::ask(const Leaf& leaf, bool wants_all) {
  const Edges edges = *leaf.edges;
  const bool is_root = edges == all_values;
  // Without a second chance, the first split must be as fine as can be.
  const bool is_last = wants_all || !is_single_valued();
  const double width = is_root ? root_width(is_last ? most_unit_buckets : usual_unit_buckets)
                               : std::max(finest_width(edges), (edges.second - edges.first) /
                                                                   buckets_for(leaf.slice.count));
  // A histogram of a nested field counts the children, and so a record's repeats too.
  const bool is_unit_histogram = is_root && width == 1 && field_.field->has_children();
  const bool prefers_list =
      !is_unit_histogram && !is_masked() && (is_last || leaf.slice.count <= most_listed);
  const bool lists_values = records_->node().can.numeric_terms &&
                            (prefers_list || !stats_->answer()->offers_histogram(width));

  Source& source = records_->source();
  Probe probe{.scope = scope_within(edges), .field = field_.field->name};
  const auto ask_for = [&](Measure measure, double interval) {
    probe.measure = measure;
    probe.interval = interval;
    return source.ask_optional(probe);
  };
  Split& split = splits_[edges];
  if (lists_values) {
    split.list = ask_for(Measure::terms, 0);
    return;
  }
  if (!is_root && !split.stats) split.stats = ask_for(Measure::stats, 0);
  if (leaf.slice.count > 2 && (is_root || width < edges.second - edges.first)) {
    split.list = ask_for(Measure::histogram, width);
  }
}

void ValueSlicer::split(const std::function<bool(const Slice&)>& is_wanted, std::size_t most) {
  std::vector<Leaf> wanted = leaves().all;
  std::erase_if(wanted, [&](const Leaf& each) {
    return !each.edges || each.slice.is_point() || !is_wanted(each.slice);
  });
  if (wanted.empty() || wanted.size() > most || ++rounds_ > most_rounds) return;
  for (const Leaf& each : wanted) ask(each, false);
}

void ValueSlicer::split_all(std::size_t most) {
  const std::vector<Leaf> all = leaves().all;
  if (all.size() == 1 && all[0].edges == all_values && !all[0].slice.is_point()) {
    ask(all[0], true);
  } else if (all.size() <= most) {
    split([](const Slice&) { return true; }, most);
  }
}

bool ValueSlicer::is_contradicted() const { return !splits_.empty() && leaves().is_contradicted; }

void ValueSlicer::explain_stats(Causes& causes) const {
  causes.add_doubt(*stats_, records_->node());
  measured_.explain(causes);
}

void ValueSlicer::explain_splits(Causes& causes) const {
  for (const auto& [edges, split] : splits_) {
    for (const Question* question : {split.stats, split.list}) {
      if (question) causes.add_doubt(*question, records_->node());
    }
  }
}

}  // namespace crosstally
