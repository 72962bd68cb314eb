#pragma once

#include "crosstally/counts/aggregation.hpp"

namespace crosstally {

// The inner aggregations of each bucket of one aggregator. A bucket's cohort is its parent's,
// narrowed by the filter that selects the bucket.
class Groups {
 public:
  struct Wanted {
    std::string key;
    Filter filter;
    std::vector<Bounds> shares;  // the bucket's count on each source
  };

  Groups(const AggregationSpec& spec, AggregationTree& tree) : spec_(spec), tree_(tree) {}
  Groups(const Groups&) = delete;
  Groups& operator=(const Groups&) = delete;
  ~Groups() { tree_.groups -= groups_.size(); }

  bool is_asked_for() const { return !spec_.inner.empty(); }

  void start(const CohortPtr& parent);
  // Keeps a group for just these buckets, and starts each on the sources.
  MaybeProblem choose(std::span<const Wanted> buckets, Sources sources);

  bool is_contradicted(const Source& source) const;
  void measure(Sources sources);
  MaybeProblem refine(Sources sources);
  // Adds `aggregations` to a bucket, if any are asked for.
  void write(const std::string& key, const ResultWriter& writer, Json& bucket, Causes& causes);

 private:
  struct Member {
    CohortPtr cohort;  // null until the group has started on the node
    Bounds share;
    bool is_empty = false;  // so the node was not asked
  };
  struct Group {
    std::vector<Aggregation> aggregations;
    std::map<std::size_t, Member> members;  // by node

    std::vector<Source*> started(Sources sources) const;
  };

  Group create_group() const;
  void start_member(Group& group, const Source& source, const Filter& filter, Bounds share) const;

  const AggregationSpec& spec_;
  AggregationTree& tree_;
  ByNode<CohortPtr> parents_;
  std::map<std::string, Group> groups_;
};

// The filter of a value's group or a sentinel's, on a node that has a share in it.
Filter group_filter(std::string_view field, std::string_view key);

}  // namespace crosstally
