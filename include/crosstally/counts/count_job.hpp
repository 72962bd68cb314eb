#pragma once

#include <list>

#include "crosstally/counts/aggregation.hpp"
#include "crosstally/counts/undecided.hpp"
#include "crosstally/job/job.hpp"

namespace crosstally {

// The total and aggregations of a request: all of `query`, and the counts of `search`.
class CountJob : public Job {
 public:
  CountJob(const Input& request, const Config& config);

  MaybeProblem check(const NetworkTypes& types) const override;
  void reset(const NetworkTypes& types, std::size_t nodes) override;
  void start(Source& source) override;
  MaybeProblem refine(Sources sources) override;
  Count hits(const Source& source) const override { return totals_[source.index()]->count(); }
  MaybeProblem write(Sources sources, Report& report) override;

 protected:
  // Asks a question whose count is that of the scope.
  virtual const Question* ask_total(Source& source, const ScopePtr& scope) {
    return source.ask_count(scope);
  }
  const Filter& filter() const { return request_.filter; }
  // Null when records are counted.
  const Entity* entity() const { return request_.entity; }
  // By node.
  std::span<const Question* const> totals() const { return totals_; }

 private:
  struct Root {
    Root(const AggregationSpec& spec, const NetworkTypes& types)
        : tree{types}, aggregation(spec, tree) {}
    AggregationTree tree;
    Aggregation aggregation;
  };

  bool ignores_own_clauses(const Aggregation& aggregation) const;
  bool is_contradicted(const Source& source) const;
  ResultWriter open_writer(Sources sources, Report& report) const;
  Causes write_total(const ResultWriter& writer, Report& report) const;

  CountRequest request_;
  std::list<Root> roots_;
  std::vector<const Question*> totals_;
  ByNode<CohortPtr> cohorts_;
  ByNode<Undecided> undecided_;
};

JobPtr create_count_job(const Input& request, const Config& config);

}  // namespace crosstally
