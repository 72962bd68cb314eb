#pragma once

#include "crosstally/config/config.hpp"
#include "crosstally/merge/packed_buckets.hpp"

namespace crosstally {

struct NodeStatus {
  const NodeConfig* node = nullptr;
  std::string_view status;
  Problem problem;  // its code is empty when there is none
  Count hits = 0;
  Count took_ms = 0;
  Strings missing_fields;
};

// A result, or a snapshot of one.
struct Report {
  Json body;
  std::vector<NodeStatus> nodes;
  // The `buckets` of each aggregation that `packed_lists` names as `[name, length, byNode]`.
  PackedBuckets packed;
  Json packed_lists = Json::array();
  bool complete = false;
  double took_ms = 0;
};

// As in a result's `nodes`.
Json to_json(const NodeStatus& status);

// The JSON of `[body, packed_lists, ...nodes]`. Each node is two items: its hits and tookMs or, if it
// has something to remark, its status and 0.
std::string report_text(const Report& report);

}  // namespace crosstally
