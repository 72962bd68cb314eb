#pragma once

#include "crosstally/job/job.hpp"

namespace crosstally {

JobPtr create_search_job(const Input& request, const Config& config);

// The nodes that are not excluded, by id: the order in which equal hits appear.
std::vector<std::size_t> nodes_by_id(const Config& config, const std::vector<bool>& excluded);

// `{total, successful, failed, errors}`, in partitions. A node that gave no answer counts as one.
// `nodes` is the report's list, and `totals` holds a question of each source, by node.
Json partition_status(const std::vector<NodeStatus>& nodes, Sources sources,
                      std::span<const Question* const> totals);

}  // namespace crosstally
