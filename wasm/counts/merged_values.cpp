#include "crosstally/counts/merged_values.hpp"

#include <set>

namespace crosstally {
namespace {

std::vector<const BucketList*> buckets_of(std::span<const KnownValues> nodes) {
  std::vector<const BucketList*> buckets;
  buckets.reserve(nodes.size());
  for (const KnownValues& node : nodes) buckets.push_back(node.buckets);
  return buckets;
}

// The values that some node named, and that may have records although none is proven.
std::set<std::string_view> unproven_values(const MergedValues& merged,
                                           const AggregationSpec& spec) {
  std::set<std::string_view> values;
  for (const std::size_t i : merged.uncertain) {
    const KnownValues& node = merged.nodes[i];
    for (const auto [value, count] : *node.buckets) {
      const bool is_open = count == 0 && node.shortfall(value) > 0 && !merged.table.find(value);
      if (is_open && spec.wants_value(value)) values.insert(value);
    }
  }
  return values;
}

}  // namespace

MergedValues::MergedValues(std::vector<KnownValues> known, const AggregationSpec& spec,
                           bool keep_shares)
    : nodes(std::move(known)), table(buckets_of(nodes), keep_shares) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].is_certain()) uncertain.push_back(i);
  }
  for (BucketTable::Row row = 0; spec.selects_values() && row < table.size(); ++row) {
    if (!spec.wants_value(table[row].key)) table.drop(row);
  }
  values = table.ranked();
  for (const std::string_view value : unproven_values(*this, spec))
    values.push_back(table.add_empty(value));
  missing = table.find(missing_key);
  not_available = table.find(not_available_key);
  if (missing) std::erase(values, *missing);
  if (not_available) std::erase(values, *not_available);
}

Count MergedValues::shortfall(BucketTable::Row row) const {
  Count sum = 0;
  for (const std::size_t i : uncertain) sum = sum_of(sum, nodes[i].shortfall(table[row].key));
  return sum;
}

Count MergedValues::unlisted_at_most() const {
  Count sum = 0;
  for (const std::size_t i : uncertain) sum = sum_of(sum, nodes[i].unlisted_at_most);
  return sum;
}

std::vector<Bounds> MergedValues::shares(BucketTable::Row row) const {
  std::vector<Bounds> shares(nodes.size());
  table.each_share(row, [&](std::size_t i, Count count) { shares[i] = Bounds::exactly(count); });
  for (const std::size_t i : uncertain) shares[i] += {0, nodes[i].shortfall(table[row].key)};
  return shares;
}

std::vector<KnownValues> known_values(std::span<ValueCounter* const> nodes) {
  std::vector<KnownValues> known;
  known.reserve(nodes.size());
  for (ValueCounter* node : nodes) known.push_back(node->known());
  return known;
}

}  // namespace crosstally
