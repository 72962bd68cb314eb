// Stats, histogram and ranges of a number or date field.
#include <algorithm>
#include <cmath>

#include "crosstally/base/limits.hpp"
#include "crosstally/counts/node_numbers.hpp"
#include "crosstally/counts/tally.hpp"

namespace crosstally {
namespace {

constexpr double automatic_number_buckets = 25;
constexpr double automatic_date_buckets = 62;

using Parts = std::vector<NodeNumbers*>;

Stats merged_stats(const Parts& parts) {
  Stats all;
  for (const NodeNumbers* part : parts) {
    const Stats stats = part->stats();
    if (stats.count == 0) continue;
    all.min = all.count == 0 ? stats.min : std::min(all.min, stats.min);
    all.max = all.count == 0 ? stats.max : std::max(all.max, stats.max);
    all.count += stats.count;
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

class NumbersTally final : public Tally {
 public:
  NumbersTally(const AggregationSpec& spec, const NetworkType& type, std::size_t nodes)
      : spec_(spec), parts_(nodes) {
    const bool by_calendar = spec.histogram && spec.histogram->calendar != Calendar::none;
    type_ = by_calendar ? FieldType::date : type.numeric().value_or(FieldType::number);
  }

  void start(Source& source, const ScopePtr& scope) override {
    parts_[source.index()] = std::make_unique<NodeNumbers>(source, spec_, scope);
  }

  // The stats come first: they size the histogram before any node has to build it.
  MaybeProblem refine(Sources sources) override {
    if (!spec_.histogram) return {};
    const Parts parts = parts_of(sources);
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

  bool write(Sources sources, FacetReport& facet, PackedBuckets& /*packed*/) override {
    Json& result = facet.rest;
    const Parts parts = parts_of(sources);
    Count missing = 0;
    Count not_available = 0;
    for (const NodeNumbers* part : parts) {
      missing += part->missing();
      not_available += part->not_available();
    }
    result["missing"] = missing;
    result["notAvailable"] = not_available;
    if (spec_.stats || !spec_.wants_numbers()) result["stats"] = stats_json(merged_stats(parts));
    bool exact = std::max(missing, not_available) <= limits::count;
    if (spec_.ranges) exact &= write_ranges(*spec_.ranges, parts, result["ranges"]["buckets"]);
    if (spec_.histogram) exact &= write_histogram(parts, result["histogram"]);
    return exact;
  }

 private:
  Parts parts_of(Sources sources) const {
    Parts parts;
    for (const Source* source : sources) parts.push_back(parts_[source->index()].get());
    return parts;
  }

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

  // False if the sum is too large to be exact.
  template <class CountOf>
  bool add_counts(const Parts& parts, Json& bucket, CountOf count_of) const {
    Count total = 0;
    if (spec_.by_node) bucket["byNode"] = Json::object();
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Count count = count_of(i);
      total += count;
      if (spec_.by_node && count > 0) bucket["byNode"][parts[i]->node_id()] = count;
    }
    bucket["doc_count"] = total;
    return total <= limits::count;
  }

  bool write_ranges(const std::vector<RangeSpec>& ranges, const Parts& parts, Json& buckets) const {
    buckets = Json::array();
    bool exact = true;
    for (std::size_t range = 0; range < ranges.size(); ++range) {
      exact &= add_counts(parts, buckets.emplace_back(ranges[range].label),
                          [&](std::size_t i) { return parts[i]->in_range(range); });
    }
    return exact;
  }

  bool write_histogram(const Parts& parts, Json& histogram) const {
    const Interval interval = interval_for(parts);
    histogram["interval"] = interval_json(interval);
    Json& buckets = histogram["buckets"] = Json::array();

    bool exact = true;
    std::vector<std::map<double, Count>> counts;
    double first = HUGE_VAL;
    double last = -HUGE_VAL;
    for (const NodeNumbers* part : parts) {
      auto own = part->histogram(interval);
      exact &= own.has_value();
      const auto& added = counts.emplace_back(std::move(own).value_or(std::map<double, Count>()));
      if (added.empty()) continue;
      first = std::min(first, added.begin()->first);
      last = std::max(last, added.rbegin()->first);
    }
    if (first > last) return exact;
    // Records may have come in since the stats, but not by this much.
    if (!(last - first < 2 * limits::histogram_buckets)) return false;

    for (int offset = 0; offset <= static_cast<int>(last - first); ++offset) {
      const double index = first + offset;
      const double from = bucket_start(interval, index);
      Json& bucket = buckets.emplace_back(json_object("key", format_number(from)));
      bucket["from"] = json_number(from);
      bucket["to"] = json_number(bucket_start(interval, index + 1));
      if (type_ == FieldType::date) bucket["key_as_string"] = format_iso(from);
      exact &= add_counts(parts, bucket, [&](std::size_t i) {
        const auto found = counts[i].find(index);
        return found == counts[i].end() ? 0 : found->second;
      });
    }
    return exact;
  }

  const AggregationSpec& spec_;
  FieldType type_;
  std::vector<std::unique_ptr<NodeNumbers>> parts_;  // by node
};

}  // namespace

std::unique_ptr<Tally> create_numbers_tally(const AggregationSpec& spec, const NetworkType& type,
                                            std::size_t nodes) {
  return std::make_unique<NumbersTally>(spec, type, nodes);
}

}  // namespace crosstally
