#pragma once

#include "crosstally/counts/value_list.hpp"
#include "crosstally/merge/bucket_table.hpp"

namespace crosstally {

// The nodes' lists for one facet, summed. It lasts until a list's `buckets` is next called.
struct MergedValues {
  MergedValues(std::span<ValueList* const> lists, const AggregationSpec& spec, bool keep_shares);

  BucketTable table;
  std::vector<BucketTable::Row> values;  // ranked, and only those that `contains` finds
  std::optional<BucketTable::Row> missing;
  std::optional<BucketTable::Row> not_available;
};

}  // namespace crosstally
