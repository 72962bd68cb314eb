#include "crosstally/search/hit_merge.hpp"

#include <algorithm>

namespace crosstally {
namespace {

bool comes_before(const MergedRow& left, const MergedRow& right,
                  const std::vector<bool>& descending) {
  for (std::size_t i = 0; i < descending.size(); ++i) {
    const Json& ours = left.key[i];
    const Json& theirs = right.key[i];
    if (ours == theirs) continue;
    if (ours.is_null() || theirs.is_null()) return theirs.is_null();
    return (ours < theirs) != descending[i];
  }
  return left.list < right.list;
}

}  // namespace

std::vector<MergedRow> merge_hits(const SortedLists& lists, std::size_t count) {
  std::vector<MergedRow> heads;
  const auto comes_later = [&](const MergedRow& left, const MergedRow& right) {
    return lists.is_reversed ? comes_before(left, right, lists.descending)
                             : comes_before(right, left, lists.descending);
  };
  const auto offer = [&](std::size_t list, std::size_t row) {
    if (row == lists.sizes[list]) return;
    heads.push_back({list, row, lists.key_of(list, row)});
    std::push_heap(heads.begin(), heads.end(), comes_later);
  };
  for (std::size_t list = 0; list < lists.sizes.size(); ++list) offer(list, 0);

  std::vector<MergedRow> merged;
  merged.reserve(count);
  while (merged.size() < count && !heads.empty()) {
    std::pop_heap(heads.begin(), heads.end(), comes_later);
    merged.push_back(std::move(heads.back()));
    heads.pop_back();
    offer(merged.back().list, merged.back().row + 1);
  }
  return merged;
}

}  // namespace crosstally
