#include "crosstally/counts/groups.hpp"

namespace crosstally {

std::vector<Source*> Groups::Group::started(Sources sources) const {
  std::vector<Source*> started;
  for (Source* source : sources) {
    if (members.contains(source->index())) started.push_back(source);
  }
  return started;
}

Groups::Group Groups::create_group() const {
  Group group;
  for (const AggregationSpec& inner : spec_.inner) group.aggregations.emplace_back(inner, tree_);
  return group;
}

void Groups::start(const CohortPtr& parent) {
  if (!is_asked_for()) return;
  parents_.start(parent->source(), parent);
  for (auto& [key, group] : groups_) group.members.erase(parent->source().index());
}

void Groups::start_member(Group& group, const Source& source, const Filter& filter,
                          Bounds share) const {
  Member& member = group.members[source.index()];
  member.share = share;
  if (member.cohort && (!member.is_empty || share.most == 0)) return;
  member.is_empty = share.most == 0;
  member.cohort = parents_[source]->narrow(member.is_empty ? nothing() : filter);
  for (Aggregation& aggregation : group.aggregations) aggregation.start(member.cohort);
}

MaybeProblem Groups::choose(std::span<const Wanted> buckets, Sources sources) {
  if (tree_.groups - groups_.size() + buckets.size() > limits::groups) {
    return Problem{reason::invalid_request, concat({spec_.path, " ", too_many_groups()})};
  }
  std::map<std::string, Group> chosen;
  tree_.groups -= groups_.size();
  for (const Wanted& bucket : buckets) {
    auto kept = groups_.extract(bucket.key);
    Group& group = chosen[bucket.key] = kept ? std::move(kept.mapped()) : create_group();
    for (std::size_t i = 0; i < sources.size(); ++i) {
      start_member(group, *sources[i], bucket.filter, bucket.shares[i]);
    }
  }
  groups_ = std::move(chosen);
  tree_.groups += groups_.size();
  return {};
}

bool Groups::is_contradicted(const Source& source) const {
  for (const auto& [key, group] : groups_) {
    const auto member = group.members.find(source.index());
    if (member == group.members.end()) continue;
    if (!member->second.share.overlaps(member->second.cohort->size().bounds())) return true;
    for (const Aggregation& aggregation : group.aggregations) {
      if (aggregation.is_contradicted(source)) return true;
    }
  }
  return false;
}

void Groups::measure(Sources sources) {
  for (auto& [key, group] : groups_) {
    for (Aggregation& aggregation : group.aggregations) aggregation.measure(group.started(sources));
  }
}

MaybeProblem Groups::refine(Sources sources) {
  for (auto& [key, group] : groups_) {
    for (Aggregation& aggregation : group.aggregations) {
      if (auto problem = aggregation.refine(group.started(sources))) return problem;
    }
  }
  return {};
}

void Groups::write(const std::string& key, const ResultWriter& writer, Json& bucket,
                   Causes& causes) {
  if (!is_asked_for()) return;
  // A snapshot may show a bucket before its group has started.
  const auto found = groups_.find(key);
  Group unstarted = found == groups_.end() ? create_group() : Group();
  Group& group = found == groups_.end() ? unstarted : found->second;
  const std::vector<Source*> started = group.started(writer.sources());
  const ResultWriter inner_writer = writer.with_only(started);
  for (Aggregation& aggregation : group.aggregations) {
    bucket["aggregations"][aggregation.spec().spelling] = aggregation.write(inner_writer, causes);
  }
}

Filter group_filter(std::string_view field, std::string_view key) {
  return key == not_available_key ? everything() : bucket_filter(field, key);
}

}  // namespace crosstally
