#include "crosstally/counts/node_distribution.hpp"

namespace crosstally {
namespace {

// Each costs the node a search or two.
constexpr std::size_t most_splits_a_round = 400;

}  // namespace

NodeDistribution::NodeDistribution(CohortPtr cohort, const AggregationSpec& spec)
    : cohort_(std::move(cohort)),
      spec_(&spec),
      field_(cohort_->source().vocabulary().find(spec.field)) {
  if (!field_.can_measure) return;
  slicer_.emplace(cohort_->is_by_id() ? cohort_->records() : cohort_, spec.field, spec.percentiles);
  if (cohort_->is_by_id()) refine();
}

// With one value in each record, and one entity, there is nothing to count only once. Under a mask,
// the bounds allow for repeats anyway.
bool NodeDistribution::counts_as_records() const {
  return !spec_->counts_entities ||
         (!cohort_->is_by_id() &&
          (!slicer_->stats() || slicer_->is_single_valued() || slicer_->is_masked()));
}

void NodeDistribution::refine() {
  if (!slicer_ || list_ || counts_as_records()) return;
  if (cohort_->can_list() && node().can.numeric_terms) {
    list_ =
        cohort_->ask_list({.measure = Measure::terms, .field = field_.field->name}, everything());
    return;
  }
  const std::size_t most =
      limits::values_counted_singly / std::max<std::size_t>(cohort_->size().questions(), 1);
  slicer_->split_all(most);
  const auto values = slicer_->distinct_values();
  if (!values || values->size() > most) return;
  for (const double value : *values) {
    if (counts_.contains(value)) continue;
    Filter equal = leaf(Op::range, spec_->field);
    equal.lower = equal.upper = number_bound(field_.to_network(value), true);
    counts_.emplace(value, cohort_->count(equal));
  }
}

std::optional<std::vector<Slice>> NodeDistribution::entities_by_value() const {
  std::vector<Slice> points;
  if (list_) {
    const Answer* answer = list_->answer();
    if (!answer || answer->is_cut() || !answer->has_exact_counts()) return {};
    for (const Bucket bucket : answer->buckets) {
      const auto value = parse_number(bucket.key);
      if (value && field_.to_network(bucket.key)) points.push_back({*value, *value, bucket.count});
    }
  } else if (const auto values = slicer_->distinct_values()) {
    for (const double value : *values) {
      const auto count = counts_.find(value);
      if (count == counts_.end() || !count->second.bounds().is_exact()) return {};
      points.push_back({value, value, count->second.bounds().least});
    }
  } else {
    return {};
  }
  std::erase_if(points, [](const Slice& point) { return point.count == 0; });
  return points;
}

bool NodeDistribution::is_known() const {
  if (!slicer_) return true;
  return counts_as_records() ? slicer_->stats() != nullptr : entities_by_value().has_value();
}

std::vector<Slice> NodeDistribution::slices() const {
  if (!slicer_) return {};
  std::vector<Slice> slices =
      counts_as_records() ? slicer_->slices() : entities_by_value().value_or(std::vector<Slice>());
  for (Slice& slice : slices) {
    std::tie(slice.low, slice.high) =
        std::minmax({field_.to_network(slice.low), field_.to_network(slice.high)});
  }
  return slices;
}

Stats NodeDistribution::stats() const {
  if (slicer_ && counts_as_records()) return converted_stats(slicer_->proven_stats(), field_);
  Stats stats;
  for (const Slice& point : slices()) {
    stats += {point.count, point.low, point.low, point.low * static_cast<double>(point.count)};
  }
  return stats;
}

void NodeDistribution::narrow(std::span<const Span> spans) {
  if (!slicer_ || !counts_as_records()) return;
  const auto is_wanted = [&](const Slice& own) {
    const auto [low, high] = std::minmax({field_.to_network(own.low), field_.to_network(own.high)});
    return std::ranges::any_of(spans,
                               [&](const Span& span) { return span.overlaps({low, high, 0}); });
  };
  slicer_->split(is_wanted, most_splits_a_round);
}

void NodeDistribution::explain_stats(Causes& causes) const {
  if (!slicer_) return;
  slicer_->explain_stats(causes);
  if (counts_as_records() || is_known()) return;
  Causes own;
  if (list_) own.add_doubt(*list_, node());
  for (const auto& [value, count] : counts_) count.explain(own);
  slicer_->explain_splits(own);
  if (own.empty()) own.add(cause::too_many_values, node());
  causes.add(own);
}

void NodeDistribution::explain_slices(Causes& causes) const {
  Causes own;
  slicer_->explain_stats(own);
  slicer_->explain_splits(own);
  if (own.empty())
    own.add(slicer_->is_single_valued() ? cause::pending : cause::repeated_values, node());
  causes.add(own);
}

}  // namespace crosstally
