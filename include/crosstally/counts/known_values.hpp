#pragma once

#include <ankerl/unordered_dense.h>

#include "crosstally/reply/bounds.hpp"

namespace crosstally {

// What is proven of one node's values of a field, in the network's terms. It points into the
// node's answers, and lasts until they change.
struct KnownValues {
  // Lower bounds, sentinels included.
  const BucketList* buckets = nullptr;
  // How far each of those may fall short. Empty when all are exact and none is left out.
  ankerl::unordered_dense::map<std::string_view, Count> shortfalls;
  // The most that a value absent from `shortfalls` can have.
  Count unlisted_at_most = 0;

  bool is_certain() const { return shortfalls.empty() && unlisted_at_most == 0; }
  Count shortfall(std::string_view value) const {
    const auto known = shortfalls.find(value);
    return known == shortfalls.end() ? unlisted_at_most : known->second;
  }
};

using ValueBounds = ankerl::unordered_dense::map<std::string_view, Bounds>;

// None can pass `total`. The result points into `buckets`, which this fills.
KnownValues known_from(ValueBounds counts, Count unlisted_at_most, Count total,
                       BucketList& buckets);

}  // namespace crosstally
