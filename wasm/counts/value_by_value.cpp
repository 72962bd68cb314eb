// The node lists the values that the cohort's records hold, and then counts the entities of each.
#include "crosstally/counts/merged_values.hpp"
#include "crosstally/counts/node_values.hpp"

namespace crosstally {
namespace {

// The same request, for as many of the records' values as could be counted.
AggregationSpec listing_for(const AggregationSpec& spec) {
  return {.field = spec.field,
          .top = limits::values_counted_singly / 10,
          .contains = spec.contains,
          .values = spec.values};
}

class ValueByValue final : public ValueCounter {
 public:
  ValueByValue(CohortPtr cohort, const AggregationSpec& spec)
      : cohort_(std::move(cohort)),
        spec_(spec),
        listing_(listing_for(spec)),
        candidates_(cohort_->records(), listing_, cohort_->source().vocabulary().find(spec.field)) {
    if (!spec.selects_values()) look_up({std::string(missing_key)});
  }

  KnownValues known() override {
    const KnownValues held = candidates_.known();
    const Count size = cohort_->size().bounds().most;
    const auto entities_at_most = [&](Count records) {
      return records == 0 || has_one_id_a_record() ? std::min(records, size) : size;
    };
    ValueBounds counts;
    for (const Bucket bucket : *held.buckets) {
      if (!spec_.wants_value(bucket.key)) continue;
      counts[bucket.key] = {0, entities_at_most(bucket.count + held.shortfall(bucket.key))};
    }
    for (const auto& [value, count] : counts_) counts[value] = count.bounds();
    return known_from(std::move(counts), entities_at_most(held.unlisted_at_most), size, buckets_);
  }

  void explain(Causes& causes) const override {
    Causes own;
    for (const auto& [value, count] : counts_) count.explain(own);
    if (is_contradicted()) own.add(cause::inconsistent, cohort_->node());
    if (leaves_values_out_) own.add(cause::too_many_values, cohort_->node());
    if (own.empty() || !are_candidates_certain_) candidates_.explain(own);
    causes.add(own);
  }

  bool is_contradicted() const override {
    const Bounds size = cohort_->size().bounds();
    Bounds sum;
    for (const auto& [value, count] : counts_) {
      if (count.is_contradicted() || count.bounds().least > size.most) return true;
      sum += count.bounds();
    }
    const bool has_all = are_candidates_certain_ && !leaves_values_out_ && !spec_.selects_values();
    return candidates_.is_contradicted() || (has_all && sum.most < size.least);
  }

  void refine() override {
    const MergedValues held({candidates_.known()}, listing_, false);
    are_candidates_certain_ = held.nodes[0].unlisted_at_most == 0 && !candidates_.is_waiting();
    // Where records bound entities, the commonest values of the one mostly prove the other's top.
    const bool starts_small = spec_.top > 0 && !spec_.cardinality && has_one_id_a_record();
    const std::size_t wanted =
        std::min({held.values.size(), budget(), starts_small ? 3 * spec_.top + 20 : SIZE_MAX});
    leaves_values_out_ = wanted < held.values.size();
    Strings values;
    for (std::size_t i = 0; i < wanted; ++i) values.emplace_back(held.table[held.values[i]].key);
    look_up(std::move(values));
  }

  bool is_waiting() const override {
    return candidates_.is_waiting() ||
           std::ranges::any_of(counts_, [](const auto& each) { return each.second.is_waiting(); });
  }

  std::size_t most_lookups() const override {
    return budget() - std::min(budget(), counts_.size());
  }

  void look_up(Strings values) override {
    for (const std::string& value : values) {
      if (counts_.contains(value)) continue;
      counts_.emplace(value, cohort_->count(bucket_filter(spec_.field, value)));
    }
  }

 private:
  bool has_one_id_a_record() const { return cohort_->has_one_id_a_record(); }
  std::size_t budget() const {
    return limits::values_counted_singly / std::max<std::size_t>(cohort_->size().questions(), 1);
  }

  CohortPtr cohort_;
  const AggregationSpec& spec_;
  AggregationSpec listing_;
  NodeValues candidates_;
  std::map<std::string, AskedCount, std::less<>> counts_;
  bool are_candidates_certain_ = false;
  bool leaves_values_out_ = false;
  BucketList buckets_;
};

}  // namespace

std::unique_ptr<ValueCounter> count_value_by_value(CohortPtr cohort, const AggregationSpec& spec) {
  return std::make_unique<ValueByValue>(std::move(cohort), spec);
}

}  // namespace crosstally
