#pragma once

#include <memory>

#include "crosstally/counts/request.hpp"
#include "crosstally/job/job.hpp"

namespace crosstally {

// One aggregation across the nodes. Its steps are those of a Job.
class Tally {
 public:
  Tally() = default;
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;
  virtual ~Tally() = default;

  virtual void start(Source& source, const ScopePtr& scope) = 0;
  virtual MaybeProblem refine(Sources sources) = 0;
  // Fills in `result`, and says whether its numbers are exact for these sources.
  virtual bool write(Sources sources, FacetReport& result, PackedBuckets& packed) = 0;
};

std::unique_ptr<Tally> create_values_tally(const AggregationSpec& spec, bool include_missing,
                                           std::size_t nodes);
std::unique_ptr<Tally> create_numbers_tally(const AggregationSpec& spec, const NetworkType& type,
                                            std::size_t nodes);

}  // namespace crosstally
