#include "crosstally/live/operations.hpp"

#include "crosstally/counts/count_job.hpp"
#include "crosstally/json/parse.hpp"
#include "crosstally/kinds/registry.hpp"
#include "crosstally/search/search_job.hpp"

namespace crosstally {

Result<JobPtr> create_job(std::string_view operation, std::string_view request,
                          const Config& config) {
  auto json = parse_json(request, reason::invalid_request, "The request");
  if (!json) return json.error();
  Complaint complaint{reason::invalid_request};
  const Input input(*json, "request", complaint);

  const JobFactory of_a_kind = find_kind_operation(operation);
  JobPtr job = of_a_kind               ? of_a_kind(input, config)
               : operation == "fields" ? create_fields_job()
               : operation == "search" ? create_search_job(input, config)
                                       : create_count_job(input, config);
  job->tests_nodes = operation == "health";
  if (complaint.first) return *complaint.first;
  return job;
}

}  // namespace crosstally
