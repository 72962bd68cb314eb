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

// Asks each node for those of the rows' counts that it has left in doubt.
void look_up(std::span<ValueCounter* const> nodes, const MergedValues& merged, const Rows& rows) {
  for (const std::size_t i : merged.uncertain) {
    Strings values;
    for (const BucketTable::Row row : rows) {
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

// Asks for bounds on the lists that have none, and in the same round for the values that those will
// leave open. False if they are not likely to close the lists.
bool bound_cuts(std::span<ValueCounter* const> nodes, const MergedValues& merged, Count threshold) {
  Count unlisted = 0;
  for (const std::size_t i : merged.uncertain) {
    unlisted =
        sum_of(unlisted, nodes[i]->likely_unlisted().value_or(merged.nodes[i].unlisted_at_most));
  }
  if (can_reach(unlisted, threshold)) return false;
  for (ValueCounter* node : nodes) {
    if (node->likely_unlisted()) node->bound_cut();
  }
  Rows open = merged.values;
  std::erase_if(open, [&](BucketTable::Row row) {
    return !can_reach(merged.table[row].count + unlisted, threshold);
  });
  look_up(nodes, merged, open);
  return true;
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
    if (bound_cuts(nodes, merged, threshold)) return;
    for (ValueCounter* node : nodes) {
      if (node->can_widen()) node->widen(false);
    }
    return;
  }
  const std::span listed(merged.values);
  look_up(nodes, merged,
          open_rows(merged, is_open_to_any ? listed.first(std::min(top, listed.size())) : listed,
                    threshold));
}

}  // namespace crosstally
