#pragma once

#include "crosstally/config/config.hpp"
#include "crosstally/merge/packed_buckets.hpp"
#include "crosstally/reply/bounds.hpp"

namespace crosstally {

struct NodeStatus {
  const NodeConfig* node = nullptr;
  std::string_view status;
  Problem problem;  // its code is empty when there is none
  Bounds hits;
  Count took_ms = 0;
  Strings missing_fields;
  std::optional<double> as_of;  // when the node gave its numbers, in milliseconds since 1970
};

// A result, or a snapshot of one.
struct Report {
  Json body;  // an aggregation's `packed` says where its buckets are in the member of that name
  std::vector<NodeStatus> nodes;
  PackedBuckets packed;
  bool complete = false;
  double took_ms = 0;
};

// As in a result's `nodes`.
Json to_json(const NodeStatus& status);

// The JSON of `{body, nodes}`.
std::string report_text(const Report& report);

}  // namespace crosstally
