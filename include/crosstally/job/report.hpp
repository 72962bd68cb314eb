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
  std::optional<double> as_of;  // when the node gave its numbers, in milliseconds since 1970
};

// One of a result's `aggregations`.
struct FacetReport {
  std::string_view name;
  bool exact = false;
  std::optional<std::size_t> buckets;  // how many of the report's packed ones are its own
  bool by_node = false;
  Json rest;  // its other members, if it has any
};

// A result, or a snapshot of one.
struct Report {
  Json body;
  std::vector<NodeStatus> nodes;
  std::vector<FacetReport> facets;
  PackedBuckets packed;
  bool complete = false;
  double took_ms = 0;
};

// As in a result's `nodes`.
Json to_json(const NodeStatus& status);

// The JSON of `[body, facets, ...nodes]`. A facet is `[name, exact, rest, byNode, buckets]`. Each
// node is two items: its hits and tookMs or, if it has something to remark, its status and 0.
std::string report_text(const Report& report);

}  // namespace crosstally
