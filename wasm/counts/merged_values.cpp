#include "crosstally/counts/merged_values.hpp"

namespace crosstally {
namespace {

std::vector<const BucketList*> buckets_of(std::span<ValueList* const> lists) {
  std::vector<const BucketList*> buckets;
  buckets.reserve(lists.size());
  for (ValueList* list : lists) buckets.push_back(&list->buckets());
  return buckets;
}

}  // namespace

MergedValues::MergedValues(std::span<ValueList* const> lists, const AggregationSpec& spec,
                           bool keep_shares)
    : table(buckets_of(lists), keep_shares),
      missing(table.find(missing_key)),
      not_available(table.find(not_available_key)) {
  for (BucketTable::Row row = 0; !spec.contains.empty() && row < table.size(); ++row) {
    if (!has(fold_case(table[row].key), spec.contains)) table.drop(row);
  }
  values = table.ranked();
  if (missing) std::erase(values, *missing);
  if (not_available) std::erase(values, *not_available);
}

}  // namespace crosstally
