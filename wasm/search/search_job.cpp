// `search()`: the counts of `query`, confined to a text, and a page of hits.
#include "crosstally/search/search_job.hpp"

#include "crosstally/counts/count_job.hpp"
#include "crosstally/counts/has_conditions.hpp"
#include "crosstally/search/pager.hpp"

namespace crosstally {
namespace {

class SearchJob final : public CountJob {
 public:
  SearchJob(const Input& request, const Config& config)
      : CountJob(request, config),
        search_(read_search_request(request, config, mentions)),
        has_aggregations_(!request["aggregations"].json().empty()),
        has_conditions_(entity() && !has_conditions(filter()).empty()) {
    bool is_resumed = search_.cursor.empty();
    if (!request.failed()) {
      std::vector<std::size_t> nodes;
      for (const std::size_t node : nodes_by_id(config, excluded)) {
        if (config.nodes[node].records) nodes.push_back(node);
      }
      check_conditions(request, config, nodes);
      pager_ = std::make_unique<Pager>(search_, nodes, filter(), config);
      is_resumed = pager_->resume();
    }
    if (!is_resumed) {
      request[search_.backward ? "before" : "after"].reject(
          "is not a cursor of this search: the text, filters, order and nodes must be those of "
          "the page that it came from.");
    }
  }

  void start(Source& source) override {
    require_text(search_.text, source);
    CountJob::start(source);
  }

  MaybeProblem refine(Sources sources) override {
    pager_->refine(sources);
    return CountJob::refine(sources);
  }

  MaybeProblem write(Sources sources, Report& report) override {
    pager_->report_skips(report);
    if (auto problem = CountJob::write(sources, report)) return problem;
    const Bounds pageable = pageable_records(sources, report);
    Json& body = report.body;
    body["totalCount"] = pageable.least;
    if (!pageable.is_exact()) body["totalCountAtMost"] = most_json(pageable);
    body["status"] = partition_status(report.nodes, sources, totals());
    body["tookMs"] = json_number(report.took_ms);
    pager_->write(sources, body);
    return {};
  }

 private:
  // Under `has`, a node can tell which records match only if each record is one entity. Otherwise
  // it would take the entities' ids.
  bool can_select_records(const NodeConfig& node) const {
    return !has_conditions_ || node.documents == entity()->name;
  }

  void check_conditions(const Input& request, const Config& config,
                        const std::vector<std::size_t>& paged_nodes) const {
    if (has_conditions_ && !search_.text.empty())
      request["text"].reject("cannot be used with has.");
    for (const std::size_t node : paged_nodes) {
      if (search_.count == 0 || can_select_records(config.nodes[node])) continue;
      request["filters"].reject(
          concat({"holds has, by which the node ", quote(config.nodes[node].id),
                  " can count but not list records. Ask with first: 0, or leave that node out."}));
    }
  }

  // These are records, also where the nodes' `hits` are entities.
  Bounds pageable_records(Sources sources, const Report& report) const {
    std::vector<Count> records(report.nodes.size());
    std::vector<std::optional<Count>> readable(report.nodes.size());
    for (const Source* source : sources) {
      records[source->index()] = hits(*source);
      const Answer* total = totals()[source->index()]->answer();
      if (total && !total->caveat) readable[source->index()] = total->readable;
    }
    Bounds pageable;
    for (std::size_t i = 0; i < records.size(); ++i) {
      const NodeStatus& status = report.nodes[i];
      if (!status.node->records || status.problem.code == reason::excluded) continue;
      if (readable[i] && can_select_records(*status.node)) {
        pageable += Bounds::exactly(*readable[i]);
      } else if (!entity()) {
        pageable += status.hits;
      } else if (!can_select_records(*status.node)) {
        pageable += Bounds::at_least(0);
      } else {
        pageable +=
            status.hits.is_exact() ? Bounds::exactly(records[i]) : Bounds::at_least(records[i]);
      }
    }
    return pageable;
  }

  // Hits come with a total, which saves a count. But when aggregations are asked again, hits are
  // not, so beside aggregations the total is a count that is asked again with them.
  const Question* ask_total(Source& source, const ScopePtr& scope) override {
    const Question* hits = pager_->start(source, scope);
    return hits && !has_aggregations_ ? hits : source.ask_count(scope);
  }

  SearchRequest search_;
  bool has_aggregations_;
  bool has_conditions_;  // the filter holds `has`
  std::unique_ptr<Pager> pager_;
};

}  // namespace

JobPtr create_search_job(const Input& request, const Config& config) {
  return std::make_unique<SearchJob>(request, config);
}

std::vector<std::size_t> nodes_by_id(const Config& config, const std::vector<bool>& excluded) {
  std::vector<std::size_t> nodes;
  for (std::size_t node = 0; node < config.nodes.size(); ++node) {
    if (!excluded.empty() && excluded[node]) continue;
    const auto is_later = [&](std::size_t other) {
      return config.nodes[other].id > config.nodes[node].id;
    };
    nodes.insert(std::find_if(nodes.begin(), nodes.end(), is_later), node);
  }
  return nodes;
}

Json partition_status(const std::vector<NodeStatus>& nodes, Sources sources,
                      std::span<const Question* const> totals) {
  // This cap keeps the sums within the limit on counts, whatever the nodes claim.
  constexpr Count most_partitions = limits::count / limits::nodes;
  std::vector<const Question*> answered(nodes.size());
  for (const Source* source : sources) answered[source->index()] = totals[source->index()];
  Count total = 0;
  Count successful = 0;
  Count failed = 0;
  Json errors = Json::object();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Problem& problem = nodes[i].problem;
    if (problem.code == reason::excluded) continue;
    const bool has_problem = !problem.code.empty();
    if (has_problem) errors[nodes[i].node->id] = problem.message;
    const Partitions parts = answered[i] ? answered[i]->answer()->partitions : Partitions{};
    // A node that says it is partial, but not where, has failed in at least one.
    const Count lost = std::clamp<Count>(parts.failed, has_problem ? 1 : 0, most_partitions);
    const Count all = std::clamp(parts.total, lost, most_partitions);
    total += all;
    failed += lost;
    if (answered[i]) successful += all - lost;
  }
  Json status = json_object("errors", std::move(errors));
  status["total"] = total;
  status["successful"] = successful;
  status["failed"] = failed;
  return status;
}

}  // namespace crosstally
