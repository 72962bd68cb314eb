#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <utility>

#include "crosstally/local/dictionary.hpp"

namespace crosstally::local {

class Column;

// A bit for each row. Sets that are combined cover the same number of rows.
class RowSet {
 public:
  explicit RowSet(std::size_t rows = 0) : words_((rows + 63) / 64) {}

  // The rows whose cell is marked with 1. `marks` has an entry for each code of the column.
  static RowSet where(const Column& column, const std::vector<std::uint8_t>& marks);
  // The rows that hold each cell of the column.
  static std::vector<RowSet> by_cell(const Column& column);

  bool has(Row row) const { return (words_[row / 64] >> row % 64 & 1) != 0; }
  void set(Row row, bool present) {
    if (row / 64 >= words_.size()) words_.resize(row / 64 + 1);
    const std::uint64_t bit = std::uint64_t{1} << row % 64;
    words_[row / 64] = present ? words_[row / 64] | bit : words_[row / 64] & ~bit;
  }

  void keep(const RowSet& other);
  void add(const RowSet& other);
  void remove(const RowSet& other);

  std::size_t count() const;
  std::size_t count_shared(const RowSet& other) const;
  std::vector<Row> list() const;

 private:
  std::vector<std::uint64_t> words_;
};

// The rows that a question is about. They are listed only if some answer needs the list.
class Selection {
 public:
  explicit Selection(RowSet rows = RowSet()) : set_(std::move(rows)), size_(set_.count()) {}

  const RowSet& set() const { return set_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Row* begin() const {
    if (!list_) list_ = set_.list();
    return list_->data();
  }
  const Row* end() const { return begin() + size_; }

 private:
  RowSet set_;
  std::size_t size_;
  mutable std::optional<std::vector<Row>> list_;
};

}  // namespace crosstally::local
