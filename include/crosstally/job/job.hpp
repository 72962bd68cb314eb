#pragma once

#include <cmath>
#include <memory>

#include "crosstally/filter/sqon.hpp"
#include "crosstally/job/report.hpp"
#include "crosstally/job/source.hpp"

namespace crosstally {

// What one call of the public API wants from the nodes and makes of their answers. Tokens,
// discovery, retries, deadlines and the cache are its driver's concern.
class Job {
 public:
  Job() = default;
  explicit Job(const Config& config) { mentions.whole_names = config.whole_names; }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  Mentions mentions;             // the fields that the request names
  std::vector<bool> excluded;    // by node; may be empty
  bool lists_fields = false;     // the result shows each node's whole schema
  bool tests_nodes = false;      // go to the nodes, whatever is cached or backed off
  double timeout_ms = HUGE_VAL;  // the request's own, where it is below a node's

  // The caller's mistakes that show only once every node's fields are known.
  virtual MaybeProblem check(const NetworkTypes& /*types*/) const { return {}; }

  // Forgets all planning. Comes first, and again whenever discovery changes a field's type.
  virtual void reset(const NetworkTypes& /*types*/, std::size_t /*nodes*/) {}

  // Asks a node the first questions, forgetting any that it was asked before.
  virtual void start(Source& /*source*/) {}

  // Asks what follows from the answers so far; the job is done when it asks nothing. Every source
  // has answered all its questions, and any answer but hits may have been replaced since the last
  // call. The set can grow or shrink between calls.
  virtual MaybeProblem refine(Sources /*sources*/) { return {}; }

  virtual Count hits(const Source& /*source*/) const { return 0; }

  // Adds to a report that already holds `nodes` and `complete`. In a snapshot, questions asked by
  // `refine` may be unanswered.
  virtual MaybeProblem write(Sources sources, Report& report) = 0;
};

using JobPtr = std::unique_ptr<Job>;

// Reads `nodesFilter`.
std::vector<bool> read_excluded(const Input& nodes_filter, const Config& config);

JobPtr create_fields_job();

}  // namespace crosstally
