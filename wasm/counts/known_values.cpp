#include "crosstally/counts/known_values.hpp"

namespace crosstally {

KnownValues known_from(ValueBounds counts, Count unlisted_at_most, Count total,
                       BucketList& buckets) {
  KnownValues known{.buckets = &buckets, .unlisted_at_most = std::min(unlisted_at_most, total)};
  buckets = {};
  bool is_certain = known.unlisted_at_most == 0;
  for (auto& [value, count] : counts) {
    count = count.within(total);
    buckets.add(value, count.least);
    is_certain &= count.is_exact();
  }
  if (is_certain) return known;
  for (const auto& [value, count] : counts) known.shortfalls[value] = count.most - count.least;
  // The node can count the field, or has counted this sentinel.
  known.shortfalls.try_emplace(not_available_key, 0);
  return known;
}

}  // namespace crosstally
