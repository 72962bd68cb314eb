#pragma once

#include <functional>
#include <vector>

#include "crosstally/base/json.hpp"

namespace crosstally {

// A row of one of several lists, with the key that placed it.
struct MergedRow {
  std::size_t list = 0;
  std::size_t row = 0;
  Json key;
};

// Lists that are each in order, or each in reverse order.
struct SortedLists {
  std::vector<std::size_t> sizes;  // equal keys go in the order of their lists
  std::vector<bool> descending;    // for each part of a key
  bool is_reversed = false;
  // One string, number, list or null for each part. Null goes last, whatever the direction.
  std::function<Json(std::size_t list, std::size_t row)> key_of;
};

// The first `count` rows of all lists together. Only those and the next of each list are read, and
// each list gives its rows in turn, so one that is out of order loses none.
std::vector<MergedRow> merge_hits(const SortedLists& lists, std::size_t count);

}  // namespace crosstally
