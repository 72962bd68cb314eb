#pragma once

#include "crosstally/counts/value_counter.hpp"
#include "crosstally/merge/bucket_table.hpp"

namespace crosstally {

// The nodes' values of one field, summed. It lasts until a node's `known` is next called.
struct MergedValues {
  MergedValues(std::vector<KnownValues> known, const AggregationSpec& spec, bool keep_shares);

  // How far the row's count may fall short.
  Count shortfall(BucketTable::Row row) const;
  // The most that a value which no node listed can have.
  Count unlisted_at_most() const;
  // The row's bounds on each node. It needs the shares to have been kept.
  std::vector<Bounds> shares(BucketTable::Row row) const;

  std::vector<KnownValues> nodes;
  std::vector<std::size_t> uncertain;  // positions in `nodes`
  BucketTable table;
  std::vector<BucketTable::Row> values;  // ranked, and only those that `contains` finds
  std::optional<BucketTable::Row> missing;
  std::optional<BucketTable::Row> not_available;
};

std::vector<KnownValues> known_values(std::span<ValueCounter* const> nodes);

}  // namespace crosstally
