#pragma once

#include "crosstally/counts/tally.hpp"

namespace crosstally {

// The total and aggregations of a request: all of `query`, and the facets of `search`.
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
  std::span<const Question* const> totals() const { return totals_; }

 private:
  struct Facet {
    const AggregationSpec* spec;
    bool drops_clauses = false;  // of the request's filter
    std::vector<std::unique_ptr<Tally>> tallies;
  };

  CountRequest request_;
  std::vector<Facet> facets_;
  std::vector<const Question*> totals_;  // by node
};

JobPtr create_count_job(const Input& request, const Config& config);

}  // namespace crosstally
