#include "crosstally/merge/bucket_table.hpp"

#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "crosstally/reply/blocks.hpp"

namespace crosstally {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);

struct SortItem {
  std::uint64_t word;
  BucketTable::Row row;
};

// Items that tie on their count and on the key bytes before `offset`.
struct Tie {
  SortItem* first;
  SortItem* last;
  std::size_t offset;
};

void sort_and_find_ties(SortItem* first, SortItem* last, std::size_t offset,
                        std::vector<Tie>& ties) {
  boost::sort::pdqsort_branchless(first, last, [](const SortItem& left, const SortItem& right) {
    return left.word < right.word;
  });
  while (first != last) {
    SortItem* end = first + 1;
    while (end != last && end->word == first->word) ++end;
    if (end - first > 1) ties.push_back({first, end, offset});
    first = end;
  }
}

// Identifiers and URLs start alike, and sorting by those words would order nothing.
std::size_t skip_shared_words(const Tie& tie, const BucketTable& table) {
  const std::string_view first = table[tie.first->row].key;
  std::size_t shared = first.size();
  for (const SortItem* item = tie.first + 1; item != tie.last && shared > tie.offset; ++item) {
    const std::string_view key = table[item->row].key;
    shared = std::min(shared, key.size());
    std::size_t at = tie.offset;
    while (at + word_bytes <= shared &&
           load<std::uint64_t>(&key[at]) == load<std::uint64_t>(&first[at]))
      at += word_bytes;
    shared = at;
  }
  return std::max(shared, tie.offset);
}

}  // namespace

BucketTable::BucketTable(std::span<const BucketList* const> lists, bool keep_shares) {
  std::size_t longest = 0;
  std::size_t total = 0;
  for (const BucketList* list : lists) {
    longest = std::max(longest, list->size());
    total += list->size();
  }
  // Probing a sparse table rarely meets a wrong key, and so is well predicted.
  counts_.max_load_factor(0.5F);
  counts_.reserve(std::min(total, 2 * longest));
  if (keep_shares) shares_.reserve(total);
  // Backwards, so that each row's chain of shares runs forwards.
  for (auto list = static_cast<std::uint32_t>(lists.size()); list-- > 0;) {
    for (const Bucket bucket : *lists[list]) {
      if (bucket.count == 0) continue;
      const auto entry = counts_.try_emplace(bucket.key, 0).first;
      entry->second = sum_of(entry->second, bucket.count);
      if (keep_shares) note_share(static_cast<Row>(entry - counts_.begin()), list, bucket.count);
    }
  }
}

void BucketTable::note_share(Row row, std::uint32_t list, Count count) {
  if (row == first_share_.size()) first_share_.push_back(no_share);
  const std::uint32_t next = first_share_[row];
  if (next != no_share && shares_[next].list == list) {
    shares_[next].count += count;
    return;
  }
  first_share_[row] = static_cast<std::uint32_t>(shares_.size());
  shares_.push_back({count, list, next});
}

BucketTable::Row BucketTable::add_empty(std::string_view key) {
  counts_.emplace(key, 0);
  first_share_.resize(size(), no_share);
  return static_cast<Row>(size() - 1);
}

std::optional<BucketTable::Row> BucketTable::find(std::string_view key) const {
  const auto entry = counts_.find(key);
  if (entry == counts_.end()) return {};
  return static_cast<Row>(entry - counts_.begin());
}

// Only integers are compared: first the counts, then, within each tie, the next word of the keys.
std::vector<BucketTable::Row> BucketTable::ranked() const {
  std::vector<SortItem> items;
  items.reserve(size());
  for (Row row = 0; row < size(); ++row) {
    if (const Count count = (*this)[row].count) items.push_back({~count, row});
  }
  std::vector<Tie> ties;
  sort_and_find_ties(items.data(), items.data() + items.size(), 0, ties);
  while (!ties.empty()) {
    Tie tie = ties.back();
    ties.pop_back();
    tie.offset = skip_shared_words(tie, *this);
    bool has_more = false;
    for (SortItem* item = tie.first; item != tie.last; ++item) {
      const std::string_view key = (*this)[item->row].key;
      has_more |= key.size() > tie.offset;
      item->word = __builtin_bswap64(word_at(key, tie.offset));
    }
    // Keys that still tie when all have ended differ only in trailing NULs.
    for (SortItem* item = tie.first; !has_more && item != tie.last; ++item) {
      item->word = (*this)[item->row].key.size();
    }
    sort_and_find_ties(tie.first, tie.last, tie.offset + word_bytes, ties);
  }
  std::vector<Row> rows(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) rows[i] = items[i].row;
  return rows;
}

void BucketTable::pack(std::span<const Row> rows, std::span<const std::size_t> list_labels,
                       PackedBuckets& packed) const {
  std::size_t key_bytes = 0;
  for (const Row row : rows) key_bytes += (*this)[row].key.size();
  packed.reserve(rows.size(), key_bytes);
  for (const Row row : rows) {
    packed.add((*this)[row]);
    if (list_labels.empty()) continue;
    std::size_t shares = 0;
    each_share(row, [&](std::size_t /*list*/, Count /*count*/) { ++shares; });
    packed.add_number(static_cast<double>(shares));
    each_share(row, [&](std::size_t list, Count count) {
      packed.add_number(static_cast<double>(list_labels[list]));
      packed.add_number(static_cast<double>(count));
    });
  }
}

}  // namespace crosstally
