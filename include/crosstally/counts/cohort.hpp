#pragma once

#include "crosstally/counts/causes.hpp"
#include "crosstally/job/bounds.hpp"

namespace crosstally {

// A count that one node has been asked for.
class AskedCount {
 public:
  AskedCount(const Question* question, const NodeConfig& node)
      : question_(question), node_(&node) {}

  // Without an upper bound until it is answered.
  Bounds bounds() const;
  // Adds why it is not exact, if it is not.
  void explain(Causes& causes) const;

 private:
  const Question* question_;
  const NodeConfig* node_;
};

// The records of one node that an aggregation describes.
class Cohort {
 public:
  // `size` counts the scope.
  Cohort(Source& source, ScopePtr scope, const Question* size)
      : source_(&source), scope_(std::move(scope)), size_(size, source.node()) {}

  Source& source() const { return *source_; }
  const NodeConfig& node() const { return source_->node(); }
  const ScopePtr& scope() const { return scope_; }
  const AskedCount& size() const { return size_; }

  // Asks how many of them also match a request's filter.
  AskedCount count(const Filter& filter) const;

 private:
  Source* source_;
  ScopePtr scope_;
  AskedCount size_;
};
using CohortPtr = std::shared_ptr<const Cohort>;

}  // namespace crosstally
