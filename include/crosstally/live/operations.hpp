#pragma once

#include "crosstally/job/job.hpp"

namespace crosstally {

// `operation` is the public method's name, and `request` the JSON of its argument.
Result<JobPtr> create_job(std::string_view operation, std::string_view request,
                          const Config& config);

}  // namespace crosstally
