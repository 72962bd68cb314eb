#pragma once

#include <map>
#include <string>
#include <vector>

#include "crosstally/counts/request.hpp"
#include "crosstally/job/source.hpp"

namespace crosstally {

// What one node has told us about one facet, in the network's values. It starts as the node's
// whole list or its head, and is made more exact by further questions.
class ValueList {
 public:
  // `field` is the spec's, in the source's vocabulary.
  ValueList(Source& source, const AggregationSpec& spec, const NodeField& field, ScopePtr scope);

  // The counts known so far, sentinels included.
  const BucketList& buckets();

  // Asks what this node's own answers call for. True if it asked.
  bool refine();

  // Whether records may be counted twice or not at all, cuts aside.
  bool is_doubtful();

  // The most records that a value absent from `buckets` can have.
  Count unlisted_at_most() const;

  // For each listed or looked-up value, how far its count may fall short.
  std::map<std::string_view, Count> shortfalls() const;

  bool can_widen() const { return list_ && list_->probe.limit > 0 && unlisted_at_most() > 0; }
  // Asks for a longer head, or for the whole list.
  void widen(bool whole);
  // Asks for the true counts of these values.
  void look_up(Strings values);

 private:
  struct Recount {
    std::string value;
    const Question* question;
  };

  void ask_list(std::size_t limit);
  void recount(std::string_view value);
  void count_mapped_values();
  std::string_view mapped(std::string_view value) const;
  Strings overlapping_values() const;
  std::map<std::string_view, Count> corrections() const;
  bool head_was_wrong() const;

  Source* source_;
  const AggregationSpec* spec_;
  NodeField field_;
  ScopePtr scope_;

  const Question* list_ = nullptr;
  const Question* longer_list_ = nullptr;  // takes over once answered
  const Question* records_ = nullptr;
  const Question* unmapped_ = nullptr;
  std::vector<const Question*> lookups_;
  std::vector<Recount> recounts_;
  BucketList derived_;
};

// Asks what is needed to prove which `top` values are the commonest across the lists, and their
// counts. True when they are proven.
bool prove_top(std::span<ValueList* const> lists, const AggregationSpec& spec);

}  // namespace crosstally
