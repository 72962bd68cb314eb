#include "crosstally/counts/top_values.hpp"

namespace crosstally {
namespace {

using Rows = std::vector<BucketTable::Row>;

Count threshold_of(const MergedValues& merged, std::size_t top) {
  return merged.values.size() < top ? 0 : merged.table[merged.values[top - 1]].count;
}

// A value that merely tied could still come first by its key.
bool can_reach(Count most, Count threshold) { return most > 0 && most >= threshold; }

// The values that may be in the top, and whose counts are not certain.
Rows open_rows(const MergedValues& merged, std::span<const BucketTable::Row> rows,
               Count threshold) {
  Rows open;
  for (const BucketTable::Row row : rows) {
    const Count shortfall = merged.shortfall(row);
    if (shortfall > 0 && can_reach(merged.table[row].count + shortfall, threshold)) {
      open.push_back(row);
    }
  }
  return open;
}

}  // namespace

bool is_top_proven(const MergedValues& merged, std::size_t top) {
  const Count threshold = threshold_of(merged, top);
  return !can_reach(merged.unlisted_at_most(), threshold) &&
         open_rows(merged, merged.values, threshold).empty();
}

void ask_to_prove_top(std::span<ValueCounter* const> nodes, const MergedValues& merged,
                      std::size_t top) {
  const Count threshold = threshold_of(merged, top);
  const bool is_open_to_any = can_reach(merged.unlisted_at_most(), threshold);
  if (is_open_to_any && std::ranges::any_of(nodes, &ValueCounter::can_widen)) {
    for (ValueCounter* node : nodes) {
      if (node->can_widen()) node->widen(false);
    }
    return;
  }
  const std::span listed(merged.values);
  const Rows open = open_rows(
      merged, is_open_to_any ? listed.first(std::min(top, listed.size())) : listed, threshold);
  for (const std::size_t i : merged.uncertain) {
    Strings values;
    for (const BucketTable::Row row : open) {
      const std::string_view value = merged.table[row].key;
      if (merged.nodes[i].shortfall(value) > 0) values.emplace_back(value);
    }
    if (values.size() <= nodes[i]->most_lookups()) {
      nodes[i]->look_up(std::move(values));
    } else if (nodes[i]->can_widen()) {
      nodes[i]->widen(true);
    }
  }
}

}  // namespace crosstally
