#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "crosstally/network/schema_pool.hpp"
#include "crosstally/plan/probe_key.hpp"
#include "crosstally/translate/vocabulary.hpp"

namespace crosstally {

// A call and the probes that it answers, in its order.
struct Draft {
  Call call;
  std::vector<Probe> probes;
};
using DraftPtr = std::shared_ptr<const Draft>;

// The probes and calls of the nodes that plan alike in one run. The first node works them out, and
// the others mostly ask the same in the same order.
class SharedPlan {
 public:
  struct Entry {
    Probe probe;
    ProbeKey key;
    std::size_t number = 0;
    Entry* next = nullptr;  // what was last asked after it
  };

  SharedPlan(const NodeConfig& node, SchemaPtr schema, const NetworkTypes& types)
      : kind_(*node.kind), schema_(std::move(schema)), vocabulary_(node, *schema_, types) {}

  const SchemaPtr& schema() const { return schema_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }

  // The one entry for this probe. `previous` is what the node asked before it, if anything.
  Entry& enter(Probe&& probe, Entry* previous);

  // The calls that answer these entries. They last until this is next called.
  Result<std::span<const DraftPtr>> draft(std::vector<const Entry*> entries);

 private:
  const NodeKind& kind_;
  SchemaPtr schema_;
  Vocabulary vocabulary_;
  std::map<std::string_view, Entry> entries_;  // by their keys
  Entry* first_ = nullptr;
  std::vector<const Entry*> drafted_;
  std::vector<DraftPtr> drafts_;
};

}  // namespace crosstally
