// Stats and percentiles of a number or date field.
#include <cmath>

#include "crosstally/counts/aggregator.hpp"
#include "crosstally/counts/node_distribution.hpp"

namespace crosstally {
namespace {

using Nodes = std::span<NodeDistribution* const>;

Json stats_json(const Stats& stats) {
  const auto if_any = [&](double number) { return stats.count > 0 ? json_number(number) : Json(); };
  Json json = json_object("count", stats.count);
  json["min"] = if_any(stats.min);
  json["max"] = if_any(stats.max);
  json["sum"] = json_number(stats.sum);
  // Rounding in the sum must not carry the mean past the extremes.
  const double mean = stats.sum / static_cast<double>(std::max<Count>(stats.count, 1));
  json["avg"] = if_any(std::clamp(mean, stats.min, std::max(stats.min, stats.max)));
  return json;
}

Json finite_json(double number) { return std::isfinite(number) ? json_number(number) : Json(); }

Ranking ranking_of(Nodes nodes) {
  std::vector<Slice> all;
  for (const NodeDistribution* node : nodes)
    std::ranges::copy(node->slices(), std::back_inserter(all));
  return Ranking(std::move(all));
}

class SummaryAggregator final : public Aggregator {
 public:
  explicit SummaryAggregator(const AggregationSpec& spec) : spec_(spec) {}

  void start(const CohortPtr& cohort) override { nodes_.start(cohort->source(), cohort, spec_); }

  bool is_contradicted(const Source& source) const override {
    return nodes_[source].is_contradicted();
  }

  MaybeProblem refine(Sources sources) override {
    const auto nodes = nodes_.of(sources);
    for (NodeDistribution* node : nodes) node->refine();
    if (spec_.percentiles.empty()) return {};
    const std::vector<Span> shared = open_spans(nodes);
    for (NodeDistribution* const& node : nodes) {
      std::vector<Span> spans = spec_.by_node ? open_spans({&node, 1}) : std::vector<Span>();
      spans.insert(spans.end(), shared.begin(), shared.end());
      node->narrow(spans);
    }
    return {};
  }

  void write(const ResultWriter& writer, Json& result, Causes& causes) override {
    const auto nodes = nodes_.of(writer.sources());
    write_summary(nodes, writer.causes().empty(), result, causes);
    if (!spec_.by_node) return;
    Json& by_node = result["byNode"] = Json::object();
    for (NodeDistribution* const& node : nodes) {
      if (!node->is_available()) continue;
      write_summary({&node, 1}, !writer.is_distrusted(node->node()), by_node[node->node().id],
                    causes);
    }
  }

 private:
  std::vector<Span> open_spans(Nodes nodes) const {
    const Ranking ranking = ranking_of(nodes);
    std::vector<Span> spans;
    for (const double percent : spec_.percentiles) {
      std::ranges::copy(ranking.open_spans(percent), std::back_inserter(spans));
    }
    return spans;
  }

  // `are_all` says that no values lie beyond what these nodes said.
  void write_summary(Nodes nodes, bool are_all, Json& result, Causes& causes) const {
    Stats stats;
    Causes own;
    for (const NodeDistribution* node : nodes) {
      node->explain_stats(own);
      stats += node->stats();
      if (stats.count > limits::count) own.add(reason::too_large, node->node());
    }
    if (spec_.shows_stats()) result["stats"] = stats_json(stats);
    if (!spec_.percentiles.empty()) {
      const bool are_bounded = own.has_none_but(cause::masked) &&
                               std::ranges::all_of(nodes, &NodeDistribution::is_known);
      result["percentiles"] = percentiles_json(nodes, are_all && are_bounded, causes);
    }
    causes.add(own);
  }

  // One that is not certain gives the middle of the span that holds it, and that span.
  Json percentiles_json(Nodes nodes, bool has_all_values, Causes& causes) const {
    const Ranking ranking = ranking_of(nodes);
    Json list = Json::array();
    for (const double percent : spec_.percentiles) {
      Json& entry = list.emplace_back(json_object("percent", json_number(percent)));
      entry["value"] = nullptr;
      if (!has_all_values) entry["atLeast"] = entry["atMost"] = nullptr;
      if (ranking.count() == 0) continue;
      const Span span = ranking.percentile(percent);
      entry["value"] = finite_json(span.low / 2 + span.high / 2);
      if (span.is_point() || !has_all_values) continue;
      entry["atLeast"] = finite_json(span.low);
      entry["atMost"] = finite_json(span.high);
      explain_open(nodes, ranking.open_spans(percent), causes);
    }
    return list;
  }

  static void explain_open(Nodes nodes, std::span<const Span> spans, Causes& causes) {
    const auto is_open = [&](const Slice& slice) {
      return !slice.is_point() &&
             std::ranges::any_of(spans, [&](const Span& span) { return span.overlaps(slice); });
    };
    for (const NodeDistribution* node : nodes) {
      if (std::ranges::any_of(node->slices(), is_open)) node->explain_slices(causes);
    }
  }

  const AggregationSpec& spec_;
  ByNode<NodeDistribution> nodes_;
};

}  // namespace

AggregatorPtr create_summary_aggregator(const AggregationSpec& spec) {
  return std::make_unique<SummaryAggregator>(spec);
}

}  // namespace crosstally
