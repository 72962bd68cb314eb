#pragma once

#include <ankerl/unordered_dense.h>

#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "crosstally/merge/packed_buckets.hpp"

namespace crosstally {

// Sums bucket lists by key. It points into the lists, which must outlive it.
class BucketTable {
 public:
  using Row = std::uint32_t;

  // With `keep_shares`, it also knows what each list gave to each bucket.
  BucketTable(std::span<const BucketList* const> lists, bool keep_shares);

  std::size_t size() const { return counts_.size(); }
  Bucket operator[](Row row) const {
    return {counts_.values()[row].first, counts_.values()[row].second};
  }

  // Adds a row of no count, for a key of one of the lists that has none yet.
  Row add_empty(std::string_view key);
  // Takes a row out of the ranking.
  void drop(Row row) { (counts_.begin() + row)->second = 0; }
  std::optional<Row> find(std::string_view key) const;

  // Rows with a count, by count descending and then key in byte order.
  std::vector<Row> ranked() const;

  // Calls `visit(list, count)` for each list that gave to the row.
  template <class Visit>
  void each_share(Row row, Visit visit) const {
    for (auto at = first_share_[row]; at != no_share; at = shares_[at].next) {
      visit(shares_[at].list, shares_[at].count);
    }
  }

  // Given labels, shares follow their bucket: how many there are, then each one's label and count.
  void pack(std::span<const Row> rows, std::span<const std::size_t> list_labels,
            PackedBuckets& packed) const;

 private:
  // The map's own hash, and its mixing of any other, need a 128-bit multiply, which WebAssembly
  // lacks.
  struct Hash : boost::hash<std::string_view> {
    using is_avalanching = void;  // NOLINT(readability-identifier-naming): the map's name
  };
  static constexpr std::uint32_t no_share = UINT32_MAX;
  struct Share {
    Count count;
    std::uint32_t list;
    std::uint32_t next;
  };

  void note_share(Row row, std::uint32_t list, Count count);

  ankerl::unordered_dense::map<std::string_view, Count, Hash> counts_;
  std::vector<std::uint32_t> first_share_;  // by row
  std::vector<Share> shares_;
};

}  // namespace crosstally
