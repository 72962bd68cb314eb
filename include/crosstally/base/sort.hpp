#pragma once

#include <algorithm>
#include <functional>

namespace crosstally {

// For lists that are short or rarely sorted: std::sort adds 4 kB of code for each type.
template <class Items, class Less = std::less<>, class Key = std::identity>
void heap_sort(Items& items, Less less = {}, Key key = {}) {
  std::ranges::make_heap(items, less, key);
  std::ranges::sort_heap(items, less, key);
}

}  // namespace crosstally
