// The true top values from the heads of the nodes' lists.
//
// The n-th highest sum of known counts is a threshold that the true n-th count reaches. If a
// value that no node listed cannot reach it, only listed values can be in the top; those that
// might are looked up on each node where their count is not certain. Otherwise the heads widen.
#include "crosstally/base/limits.hpp"
#include "crosstally/counts/merged_values.hpp"

namespace crosstally {
namespace {

// Stays under the 1,024 clauses of a node's query, even if every value needs its own.
constexpr std::size_t most_lookups = 500;

struct CutList {
  ValueList* list;
  std::map<std::string_view, Count> shortfalls;
  Strings lookups;

  Count shortfall(std::string_view value) const {
    const auto known = shortfalls.find(value);
    return known == shortfalls.end() ? list->unlisted_at_most() : known->second;
  }
};

void widen_all(const std::vector<CutList>& cut, bool whole) {
  for (const CutList& each : cut) {
    if (each.list->can_widen()) each.list->widen(whole);
  }
}

}  // namespace

bool prove_top(std::span<ValueList* const> lists, const AggregationSpec& spec) {
  std::vector<CutList> cut;
  Count unseen_at_most = 0;
  for (ValueList* list : lists) {
    if (list->unlisted_at_most() == 0) continue;
    cut.push_back({.list = list, .shortfalls = list->shortfalls()});
    unseen_at_most += std::min(list->unlisted_at_most(), limits::count);
  }
  if (cut.empty()) return true;

  const MergedValues merged(lists, spec, false);
  const bool is_full = merged.values.size() >= spec.top;
  const Count threshold = is_full ? merged.table[merged.values[spec.top - 1]].count : 0;
  // An unseen value that merely tied could still come first by its key.
  if (unseen_at_most >= threshold) {
    widen_all(cut, false);
    return false;
  }

  for (const BucketTable::Row row : merged.values) {
    const Bucket bucket = merged.table[row];
    Count at_most = bucket.count;
    for (const CutList& each : cut) at_most += each.shortfall(bucket.key);
    if (at_most < threshold) continue;
    for (CutList& each : cut) {
      if (each.shortfall(bucket.key) > 0) each.lookups.emplace_back(bucket.key);
    }
  }
  bool is_proven = true;
  for (CutList& each : cut) {
    if (each.lookups.empty()) continue;
    is_proven = false;
    if (each.lookups.size() <= most_lookups) {
      each.list->look_up(std::move(each.lookups));
    } else if (each.list->can_widen()) {
      each.list->widen(true);
    }
  }
  return is_proven;
}

}  // namespace crosstally
