#include "crosstally/counts/result_writer.hpp"

namespace crosstally {

void ResultWriter::distrust(const NodeConfig& node, std::string_view cause) {
  distrusted_.push_back(&node);
  causes_.add(cause, node);
}

ResultWriter ResultWriter::with_only(Sources asked) const {
  ResultWriter writer = *this;
  writer.sources_ = asked;
  for (std::size_t i = 0; asked.size() < sources_.size() && i < sources_.size(); ++i) {
    if (!is_among(sources_[i], asked)) writer.distrust(sources_[i]->node(), cause::pending);
  }
  return writer;
}

Bounds ResultWriter::sum(std::span<const Bounds> shares, Causes& causes) const {
  Bounds sum;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const bool was_within_limit = sum.least <= limits::count;
    sum += shares[i];
    if (was_within_limit && sum.least > limits::count) {
      causes.add(reason::too_large, sources_[i]->node());
    }
  }
  return distrusted_.empty() ? sum : Bounds::at_least(sum.least);
}

void ResultWriter::write_bucket(std::span<const Bounds> shares, bool by_node, Json& bucket,
                                Causes& causes) const {
  write_bounds(bucket, "doc_count", sum(shares, causes));
  if (!by_node) return;
  Json& counts = bucket["byNode"] = Json::object();
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (shares[i].least > 0) counts[sources_[i]->node().id] = shares[i].least;
  }
  if (Json most = by_node_at_most(shares); !most.is_null())
    bucket["byNodeAtMost"] = std::move(most);
}

Json ResultWriter::by_node_at_most(std::span<const Bounds> shares) const {
  Json most;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (!shares[i].is_exact()) most[sources_[i]->node().id] = most_json(shares[i]);
  }
  for (const NodeConfig* node : distrusted_) most[node->id] = nullptr;
  return most;
}

}  // namespace crosstally
