// Stats, histogram and ranges of a number or date field.
#include <algorithm>
#include <cmath>

#include "crosstally/base/limits.hpp"
#include "crosstally/counts/aggregator.hpp"
#include "crosstally/counts/node_numbers.hpp"

namespace crosstally {
namespace {

constexpr double automatic_number_buckets = 25;
constexpr double automatic_date_buckets = 62;

using Parts = std::vector<NodeNumbers*>;

template <class Items, class ShareOf>
std::vector<Bounds> shares_of(const Items& items, ShareOf share_of) {
  std::vector<Bounds> shares;
  for (const auto& item : items) shares.push_back(std::invoke(share_of, item));
  return shares;
}

Stats merged_stats(const Parts& parts) {
  Stats all;
  for (const NodeNumbers* part : parts) {
    const Stats stats = part->stats();
    if (stats.count == 0) continue;
    all.min = all.count == 0 ? stats.min : std::min(all.min, stats.min);
    all.max = all.count == 0 ? stats.max : std::max(all.max, stats.max);
    all.count = sum_of(all.count, stats.count);
    all.sum += stats.sum;
  }
  return all;
}

Json stats_json(const Stats& stats) {
  const auto if_any = [&](double number) { return stats.count > 0 ? json_number(number) : Json(); };
  Json json = json_object("count", stats.count);
  json["min"] = if_any(stats.min);
  json["max"] = if_any(stats.max);
  json["sum"] = json_number(stats.sum);
  // Rounding in the sum must not carry the mean past the extremes.
  const double mean = stats.sum / static_cast<double>(std::max<Count>(stats.count, 1));
  json["avg"] = if_any(std::clamp(mean, stats.min, stats.max));
  return json;
}

class NumbersAggregator final : public Aggregator {
 public:
  NumbersAggregator(const AggregationSpec& spec, const NetworkType& type) : spec_(spec) {
    const bool by_calendar = spec.histogram && spec.histogram->calendar != Calendar::none;
    type_ = by_calendar ? FieldType::date : type.numeric().value_or(FieldType::number);
  }

  void start(const CohortPtr& cohort) override { parts_.start(cohort->source(), cohort, spec_); }

  bool is_contradicted(const Source& source) const override {
    return parts_[source].is_contradicted();
  }

  // The stats come first: they size the histogram before any node has to build it.
  MaybeProblem refine(Sources sources) override {
    if (!spec_.histogram) return {};
    const Parts parts = parts_.of(sources);
    const Interval interval = interval_for(parts);
    const Stats stats = merged_stats(parts);
    if (stats.count == 0) return {};
    double affordable = limits::histogram_buckets;
    for (const NodeNumbers* part : parts) {
      affordable = std::min(affordable, part->affordable_buckets(interval));
    }
    if (bucket_span(interval, stats) > affordable) {
      const Interval usable = round_interval(stats, affordable, type_, is_integral(parts));
      return Problem{reason::invalid_request,
                     concat({spec_.path, ".histogram.interval is too fine: ",
                             "the values would take more than ", format_number(affordable),
                             " buckets. Use ", dump(interval_json(usable)), " or wider."})};
    }
    for (NodeNumbers* part : parts) part->ask_histogram(interval);
    return {};
  }

  void write(const ResultWriter& writer, Json& result, Causes& causes) override {
    const Parts parts = parts_.of(writer.sources());
    for (const NodeNumbers* part : parts) part->explain(causes);
    result["missing"] = writer.sum(shares_of(parts, &NodeNumbers::missing), causes).least;
    result["notAvailable"] =
        writer.sum(shares_of(parts, &NodeNumbers::not_available), causes).least;
    if (spec_.shows_stats()) write_stats(writer, parts, result, causes);
    if (spec_.ranges) write_ranges(writer, parts, result["ranges"], causes);
    if (spec_.histogram) write_histogram(writer, parts, result["histogram"], causes);
  }

 private:
  static bool is_integral(const Parts& parts) {
    return std::all_of(parts.begin(), parts.end(), [](auto* part) { return part->is_integral(); });
  }

  Interval interval_for(const Parts& parts) const {
    const Interval given = spec_.histogram.value_or(Interval{});
    if (given != Interval{}) return given;
    const double buckets =
        type_ == FieldType::date ? automatic_date_buckets : automatic_number_buckets;
    return round_interval(merged_stats(parts), buckets, type_, is_integral(parts));
  }

  void write_stats(const ResultWriter& writer, const Parts& parts, Json& result,
                   Causes& causes) const {
    const auto values = [](const NodeNumbers* part) {
      return Bounds::exactly(part->stats().count);
    };
    writer.sum(shares_of(parts, values), causes);  // notes a count past the limit
    result["stats"] = stats_json(merged_stats(parts));
    if (!spec_.by_node) return;
    Json& by_node = result["byNode"] = Json::object();
    for (const NodeNumbers* part : parts) {
      if (part->is_available()) by_node[part->node().id]["stats"] = stats_json(part->stats());
    }
  }

  void write_ranges(const ResultWriter& writer, const Parts& parts, Json& result,
                    Causes& causes) const {
    Json& buckets = result["buckets"] = Json::array();
    for (std::size_t range = 0; range < spec_.ranges->size(); ++range) {
      const auto share = [&](const NodeNumbers* part) { return part->in_range(range); };
      writer.write_bucket(shares_of(parts, share), spec_.by_node,
                          buckets.emplace_back((*spec_.ranges)[range].label), causes);
    }
  }

  void write_histogram(const ResultWriter& writer, const Parts& parts, Json& histogram,
                       Causes& causes) const {
    const Interval interval = interval_for(parts);
    histogram["interval"] = interval_json(interval);
    Json& buckets = histogram["buckets"] = Json::array();

    std::vector<KnownHistogram> known;
    double first = HUGE_VAL;
    double last = -HUGE_VAL;
    for (const NodeNumbers* part : parts) {
      KnownHistogram& own = known.emplace_back(part->histogram(interval, causes));
      for (const auto& [index, count] : own.buckets) {
        if (count.least == 0) continue;
        first = std::min(first, index);
        last = std::max(last, index);
      }
    }
    // Only a node that contradicts its own stats can spread it so far.
    if (first > last || !(last - first < 2 * limits::histogram_buckets)) return;

    for (int offset = 0; offset <= static_cast<int>(last - first); ++offset) {
      const double index = first + offset;
      const double from = bucket_start(interval, index);
      Json& bucket = buckets.emplace_back(json_object("key", format_number(from)));
      bucket["from"] = json_number(from);
      bucket["to"] = json_number(bucket_start(interval, index + 1));
      if (type_ == FieldType::date) bucket["key_as_string"] = format_iso(from);
      const auto share = [&](const KnownHistogram& own) { return own[index]; };
      writer.write_bucket(shares_of(known, share), spec_.by_node, bucket, causes);
    }
  }

  const AggregationSpec& spec_;
  FieldType type_;
  ByNode<NodeNumbers> parts_;
};

}  // namespace

AggregatorPtr create_numbers_aggregator(const AggregationSpec& spec, const NetworkType& type) {
  return std::make_unique<NumbersAggregator>(spec, type);
}

}  // namespace crosstally
