#pragma once

#include <memory>

#include "crosstally/counts/cohort.hpp"
#include "crosstally/counts/request.hpp"
#include "crosstally/counts/result_writer.hpp"

namespace crosstally {

// What an aggregation of a request shares with all those inside it.
struct AggregationTree {
  const NetworkTypes& types;
  std::size_t groups = 0;
  // The values that each histogram covers, in all its groups together.
  std::map<const AggregationSpec*, Stats> extents;
};

// Computes one part of an aggregation across the nodes. Its steps are those of a Job. A node's
// answers are replaced in each round, so it works from the current ones and remembers none.
class Aggregator {
 public:
  Aggregator() = default;
  Aggregator(const Aggregator&) = delete;
  Aggregator& operator=(const Aggregator&) = delete;
  virtual ~Aggregator() = default;

  virtual void start(const CohortPtr& cohort) = 0;
  // Whether the node's answers cannot all be true.
  virtual bool is_contradicted(const Source& source) const = 0;
  // Adds to the tree's `extents`. It comes before `refine`.
  virtual void measure(Sources /*sources*/) {}
  virtual MaybeProblem refine(Sources sources) = 0;
  // Adds its members to `result`, and to `causes` why any of their numbers is not exact.
  virtual void write(const ResultWriter& writer, Json& result, Causes& causes) = 0;
};
using AggregatorPtr = std::unique_ptr<Aggregator>;

// What an aggregator holds for each node that it has started on.
template <class Part>
class ByNode {
 public:
  void set(const Source& source, std::unique_ptr<Part> part) {
    if (parts_.size() <= source.index()) parts_.resize(source.index() + 1);
    parts_[source.index()] = std::move(part);
  }
  template <class... Arguments>
  void start(const Source& source, Arguments&&... arguments) {
    set(source, std::make_unique<Part>(std::forward<Arguments>(arguments)...));
  }

  Part& operator[](const Source& source) const { return *parts_[source.index()]; }

  std::vector<Part*> of(Sources sources) const {
    std::vector<Part*> parts;
    parts.reserve(sources.size());
    for (const Source* source : sources) parts.push_back(&(*this)[*source]);
    return parts;
  }

 private:
  std::vector<std::unique_ptr<Part>> parts_;
};

AggregatorPtr create_values_aggregator(const AggregationSpec& spec, AggregationTree& tree);
AggregatorPtr create_numbers_aggregator(const AggregationSpec& spec, AggregationTree& tree);
AggregatorPtr create_summary_aggregator(const AggregationSpec& spec);

}  // namespace crosstally
