#pragma once

#include <algorithm>
#include <bit>

#include "crosstally/local/column.hpp"

namespace crosstally::local {

// A bit for each row. Sets that are combined cover the same number of rows.
class RowSet {
 public:
  explicit RowSet(std::size_t rows = 0) : words_((rows + 63) / 64) {}

  // The rows whose cell is marked with 1. `marks` has an entry for each code of the column.
  static RowSet where(const Column& column, const std::vector<std::uint8_t>& marks);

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
  std::vector<Row> list() const;

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace crosstally::local
