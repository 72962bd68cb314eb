#pragma once

#include "crosstally/counts/causes.hpp"
#include "crosstally/job/report.hpp"

namespace crosstally {

// Adds up the nodes' shares of a count. Some nodes may hold more than they said, whatever the
// question: they failed, have not answered, answered in part, or contradicted themselves.
class ResultWriter {
 public:
  ResultWriter(Sources sources, PackedBuckets& packed) : sources_(sources), packed_(packed) {}

  Sources sources() const { return sources_; }
  PackedBuckets& packed() const { return packed_; }

  // For numbers that only some of the sources have been asked for so far.
  ResultWriter with_only(Sources asked) const;

  // Takes the upper bound from each of the node's shares.
  void distrust(const NodeConfig& node, std::string_view cause);
  bool is_distrusted(const NodeConfig& node) const { return is_among(&node, distrusted_); }
  // Those of the distrusted nodes, which every number has.
  const Causes& causes() const { return causes_; }

  // `shares` has one for each source. A sum past the limit on counts is a cause too.
  Bounds sum(std::span<const Bounds> shares, Causes& causes) const;
  // Sets a bucket's `doc_count` and `atMost`, and on request `byNode` and `byNodeAtMost`.
  void write_bucket(std::span<const Bounds> shares, bool by_node, Json& bucket,
                    Causes& causes) const;
  // The `byNodeAtMost` of a bucket, or null. With no shares, that of the distrusted nodes alone.
  Json by_node_at_most(std::span<const Bounds> shares) const;

 private:
  Sources sources_;
  PackedBuckets& packed_;
  std::vector<const NodeConfig*> distrusted_;
  Causes causes_;
};

}  // namespace crosstally
