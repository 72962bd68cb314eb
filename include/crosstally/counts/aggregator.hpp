#pragma once

#include <memory>

#include "crosstally/counts/cohort.hpp"
#include "crosstally/counts/request.hpp"
#include "crosstally/counts/result_writer.hpp"

namespace crosstally {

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
  virtual MaybeProblem refine(Sources sources) = 0;
  // Adds its members to `result`, and to `causes` why any of their numbers is not exact.
  virtual void write(const ResultWriter& writer, Json& result, Causes& causes) = 0;
};
using AggregatorPtr = std::unique_ptr<Aggregator>;

// What an aggregator holds for each node that it has started on.
template <class Part>
class ByNode {
 public:
  template <class... Arguments>
  void start(const Source& source, Arguments&&... arguments) {
    if (parts_.size() <= source.index()) parts_.resize(source.index() + 1);
    parts_[source.index()] = std::make_unique<Part>(std::forward<Arguments>(arguments)...);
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

AggregatorPtr create_values_aggregator(const AggregationSpec& spec);
AggregatorPtr create_numbers_aggregator(const AggregationSpec& spec, const NetworkType& type);

}  // namespace crosstally
