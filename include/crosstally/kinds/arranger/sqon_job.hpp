#pragma once

#include "crosstally/job/job.hpp"

namespace crosstally {

// `nodeFilters()`: a request's filter as each Arranger node is asked it. Nothing is counted.
JobPtr create_sqon_job(const Input& request, const Config& config);

}  // namespace crosstally
