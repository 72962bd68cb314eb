#pragma once

#include "crosstally/live/node_run.hpp"

// The caller's mistakes that show only in the nodes' schemas.
namespace crosstally {

// A field that no node has, or that the job cannot use. Nothing until every schema is known.
MaybeProblem check_fields(const RunContext& run, std::span<const NodeRun> nodes);

// Two nodes that serve the same records, such as an index and its alias.
MaybeProblem check_overlap(std::span<const NodeRun> nodes);

}  // namespace crosstally
