// The histogram and ranges of a number or date field, and the records without a value.
#include <algorithm>
#include <cmath>

#include "crosstally/base/limits.hpp"
#include "crosstally/counts/groups.hpp"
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
  for (const NodeNumbers* part : parts) all += part->stats();
  return all;
}

// A bucket of any kind, with what the result says of it besides its counts.
struct NumberBucket {
  Json label;
  Groups::Wanted group;
};
using Buckets = std::vector<NumberBucket>;

class NumbersAggregator final : public Aggregator {
 public:
  NumbersAggregator(const AggregationSpec& spec, AggregationTree& tree)
      : spec_(spec), tree_(tree), groups_(spec, tree) {
    const bool by_calendar = spec.histogram && spec.histogram->calendar != Calendar::none;
    const NetworkType& type = tree.types.find(spec.field)->second;
    type_ = by_calendar ? FieldType::date : type.numeric().value_or(FieldType::number);
  }

  void start(const CohortPtr& cohort) override {
    parts_.start(cohort->source(), cohort, spec_);
    groups_.start(cohort);
  }

  bool is_contradicted(const Source& source) const override {
    return parts_[source].is_contradicted() || groups_.is_contradicted(source);
  }

  void measure(Sources sources) override {
    if (spec_.histogram) tree_.extents[&spec_] += merged_stats(parts_.of(sources));
    groups_.measure(sources);
  }

  MaybeProblem refine(Sources sources) override {
    const Parts parts = parts_.of(sources);
    if (auto problem = spec_.histogram ? ask_histogram(parts) : MaybeProblem()) return problem;
    if (!has_groups()) return {};
    Causes unused;
    std::vector<Groups::Wanted> wanted;
    for (const Buckets& buckets :
         {ranges(parts), histogram(parts, true, unused), sentinels(parts)}) {
      for (const NumberBucket& bucket : buckets) wanted.push_back(bucket.group);
    }
    if (auto problem = groups_.choose(wanted, sources)) return problem;
    return groups_.refine(sources);
  }

  void write(const ResultWriter& writer, Json& result, Causes& causes) override {
    const Parts parts = parts_.of(writer.sources());
    const auto written = [&](Buckets buckets) {
      Json list = Json::array();
      for (NumberBucket& bucket : buckets) {
        Json& entry = list.emplace_back(std::move(bucket.label));
        writer.write_bucket(bucket.group.shares, spec_.by_node, entry, causes);
        groups_.write(bucket.group.key, writer, entry, causes);
      }
      return list;
    };
    for (const NodeNumbers* part : parts) part->explain(causes);
    result["missing"] = writer.sum(shares_of(parts, &NodeNumbers::missing), causes).least;
    result["notAvailable"] =
        writer.sum(shares_of(parts, &NodeNumbers::not_available), causes).least;
    if (spec_.ranges) result["ranges"]["buckets"] = written(ranges(parts));
    if (spec_.histogram) {
      result["histogram"]["interval"] = interval_json(interval_for(parts));
      result["histogram"]["buckets"] = written(histogram(parts, false, causes));
    }
    if (has_groups()) result["sentinels"] = written(sentinels(parts));
  }

 private:
  bool has_groups() const { return groups_.is_asked_for() && (spec_.histogram || spec_.ranges); }

  // The stats come first: they size the histogram before any node has to build it.
  MaybeProblem ask_histogram(const Parts& parts) const {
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

  static bool is_integral(const Parts& parts) {
    return std::all_of(parts.begin(), parts.end(), [](auto* part) { return part->is_integral(); });
  }

  Interval interval_for(const Parts& parts) const {
    const Interval given = spec_.histogram.value_or(Interval{});
    if (given != Interval{}) return given;
    const double buckets =
        type_ == FieldType::date ? automatic_date_buckets : automatic_number_buckets;
    // All the groups of a table have one interval.
    Stats extent = merged_stats(parts);
    if (const auto all = tree_.extents.find(&spec_); all != tree_.extents.end())
      extent += all->second;
    return round_interval(extent, buckets, type_, is_integral(parts));
  }

  Buckets ranges(const Parts& parts) const {
    Buckets buckets;
    for (std::size_t i = 0; spec_.ranges && i < spec_.ranges->size(); ++i) {
      const RangeSpec& range = (*spec_.ranges)[i];
      const auto share = [&](const NodeNumbers* part) { return part->in_range(i); };
      buckets.push_back(
          {range.label, {"range " + format_count(i), range.filter, shares_of(parts, share)}});
    }
    return buckets;
  }

  // From the first bucket that holds something to the last. `with_expected` adds those that the
  // stats promise, so that their groups can be asked for beside the histogram.
  Buckets histogram(const Parts& parts, bool with_expected, Causes& causes) const {
    if (!spec_.histogram) return {};
    const Interval interval = interval_for(parts);
    double first = HUGE_VAL;
    double last = -HUGE_VAL;
    const auto include = [&](double index) {
      first = std::min(first, index);
      last = std::max(last, index);
    };
    std::vector<KnownHistogram> known;
    for (const NodeNumbers* part : parts) {
      for (const auto& [index, count] :
           known.emplace_back(part->histogram(interval, causes)).buckets) {
        if (count.most > 0) include(index);
      }
    }
    if (const Stats stats = merged_stats(parts); with_expected && stats.count > 0) {
      include(bucket_index(interval, stats.min));
      include(bucket_index(interval, stats.max));
    }
    // Only a node that contradicts its own stats can spread it so far.
    if (first > last || !(last - first < 2 * limits::histogram_buckets)) return {};

    Buckets buckets;
    for (int offset = 0; offset <= static_cast<int>(last - first); ++offset) {
      const double index = first + offset;
      const double from = bucket_start(interval, index);
      const double to = bucket_start(interval, index + 1);
      Json label = json_object("key", format_number(from));
      label["from"] = json_number(from);
      label["to"] = json_number(to);
      if (type_ == FieldType::date) label["key_as_string"] = format_iso(from);
      const auto share = [&](const KnownHistogram& own) { return own[index]; };
      buckets.push_back(
          {std::move(label),
           {concat({format_number(from), " to ", format_number(to)}),
            histogram_filter(spec_.field, interval, index), shares_of(known, share)}});
    }
    return buckets;
  }

  Buckets sentinels(const Parts& parts) const {
    Buckets buckets;
    const auto add = [&](std::string_view key, std::vector<Bounds> shares) {
      if (std::ranges::all_of(shares, [](Bounds share) { return share.most == 0; })) return;
      buckets.push_back({json_object("key", key),
                         {std::string(key), group_filter(spec_.field, key), std::move(shares)}});
    };
    if (spec_.include_missing) add(missing_key, shares_of(parts, &NodeNumbers::missing));
    add(not_available_key, shares_of(parts, &NodeNumbers::not_available));
    return buckets;
  }

  const AggregationSpec& spec_;
  AggregationTree& tree_;
  FieldType type_;
  ByNode<NodeNumbers> parts_;
  Groups groups_;
};

}  // namespace

AggregatorPtr create_numbers_aggregator(const AggregationSpec& spec, AggregationTree& tree) {
  return std::make_unique<NumbersAggregator>(spec, tree);
}

}  // namespace crosstally
