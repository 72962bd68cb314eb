#include "crosstally/counts/count_job.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/counts/has_conditions.hpp"

namespace crosstally {
namespace {

// A node that could not answer for some field keeps its other counts, but has not answered in full.
void report_failures(const Causes& causes, Report& report) {
  for (NodeStatus& status : report.nodes) {
    const Problem* failure = causes.failure_of(*status.node);
    if (!failure || !status.problem.code.empty()) continue;
    status.problem = {reason::partial,
                      concat({"Some of the node's counts are lacking. ", failure->message})};
    report.complete = false;
  }
}

}  // namespace

CountJob::CountJob(const Input& request, const Config& config)
    : Job(config), request_(read_count_request(request, config, mentions)) {
  excluded = read_excluded(request["nodesFilter"], config);
}

MaybeProblem CountJob::check(const NetworkTypes& types) const {
  for (const AggregationSpec& spec : request_.aggregations) {
    if (auto problem = check_aggregation(spec, types)) return problem;
  }
  return {};
}

void CountJob::reset(const NetworkTypes& types, std::size_t nodes) {
  totals_.assign(nodes, nullptr);
  roots_.clear();
  for (const AggregationSpec& spec : request_.aggregations) roots_.emplace_back(spec, types);
}

bool CountJob::ignores_own_clauses(const Aggregation& aggregation) const {
  return !request_.filter_themselves.value_or(aggregation.is_summary()) &&
         has_own_clause(request_.filter, aggregation.spec().field);
}

void CountJob::start(Source& source) {
  const Filter& filter = request_.filter;
  const ScopePtr scope = source.scope(entity() ? without_has(filter) : filter);
  const Question* total = totals_[source.index()] = ask_total(source, scope);
  const CohortPtr matches = entity() ? cohort_of_entities(source, *entity(), filter)
                                     : cohort_of_records(source, scope, total);
  cohorts_.start(source, matches);
  undecided_.start(source, source, entity(), filter);
  for (auto& [tree, aggregation] : roots_) {
    if (source.problem()) return;
    aggregation.start(
        ignores_own_clauses(aggregation)
            ? cohort_of(source, entity(), without_own_clauses(filter, aggregation.spec().field))
            : matches);
  }
}

bool CountJob::is_contradicted(const Source& source) const {
  const Count matches = cohorts_[source]->size().bounds().least;
  return cohorts_[source]->size().is_contradicted() ||
         std::ranges::any_of(roots_, [&](const Root& root) {
           const Aggregation& aggregation = root.aggregation;
           // Without its own clauses, a facet describes no fewer records.
           return aggregation.size(source).most < matches || aggregation.is_contradicted(source);
         });
}

MaybeProblem CountJob::refine(Sources sources) {
  for (auto& [tree, aggregation] : roots_) {
    tree.extents.clear();
    aggregation.measure(sources);
    if (auto problem = aggregation.refine(sources)) return problem;
  }
  // A write between two searches of one round explains most contradictions, and passes.
  for (Source* source : sources) {
    if (is_contradicted(*source)) source->ask_again();
  }
  return {};
}

ResultWriter CountJob::open_writer(Sources sources, Report& report) const {
  ResultWriter writer(sources, report.packed);
  std::vector<const Source*> answered(report.nodes.size());
  for (const Source* source : sources) answered[source->index()] = source;
  for (std::size_t i = 0; i < report.nodes.size(); ++i) {
    const NodeStatus& status = report.nodes[i];
    if (status.problem.code == reason::excluded) continue;
    if (!status.problem.code.empty()) {
      writer.distrust(*status.node, status.problem.code);
    } else if (!answered[i]) {
      writer.distrust(*status.node, cause::pending);
    } else if (is_contradicted(*answered[i])) {
      writer.distrust(*status.node, cause::inconsistent);
    }
  }
  return writer;
}

Causes CountJob::write_total(const ResultWriter& writer, Report& report) const {
  Causes causes = writer.causes();
  std::vector<Bounds> hits;
  Count undecided = 0;
  for (const Source* source : writer.sources()) {
    const AskedCount& size = cohorts_[*source]->size();
    report.nodes[source->index()].hits = hits.emplace_back(size.bounds());
    size.explain(causes);
    undecided = sum_of(undecided, undecided_[*source].count());
  }
  for (NodeStatus& status : report.nodes) {
    if (writer.is_distrusted(*status.node)) status.hits.most = Bounds::unbounded;
  }
  const Bounds total = writer.sum(hits, causes);
  if (total.least > limits::count) report.complete = false;
  write_bounds(report.body, "total", total);
  causes.write(report.body);
  report.body["undecided"] = undecided;
  return causes;
}

MaybeProblem CountJob::write(Sources sources, Report& report) {
  const ResultWriter writer = open_writer(sources, report);
  Causes causes = write_total(writer, report);
  Json& written = report.body["aggregations"] = Json::object();
  for (auto& [tree, aggregation] : roots_) {
    written[aggregation.spec().spelling] = aggregation.write(writer, causes);
  }
  report_failures(causes, report);
  return {};
}

JobPtr create_count_job(const Input& request, const Config& config) {
  request.allow_only({"count", "filters", "aggregations", "nodesFilter", "include_missing",
                      "aggregations_filter_themselves"});
  return std::make_unique<CountJob>(request, config);
}

}  // namespace crosstally
