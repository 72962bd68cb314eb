#pragma once

#include "crosstally/counts/cohort.hpp"

namespace crosstally {

// The records of a cohort whose numbers a node is asked to measure. A node would take a code such
// as 999 for a number, so records that hold one are left out.
class MeasuredRecords {
 public:
  // `name` is the field's in the network.
  MeasuredRecords(const Cohort& cohort, std::string_view name, const NodeField& field);

  const ScopePtr& scope() const { return scope_; }
  // How many were left out although they hold a real value as well.
  Count lost_at_most() const { return lost_ ? lost_->bounds().most : 0; }
  void explain(Causes& causes) const;

 private:
  const NodeConfig* node_;
  ScopePtr scope_;
  std::optional<AskedCount> lost_;
};

// Stats of a node's stored numbers, in the network's unit.
Stats converted_stats(const Stats& stored, const NodeField& field);

}  // namespace crosstally
