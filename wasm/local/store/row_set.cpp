#include "crosstally/local/row_set.hpp"

#include "crosstally/local/column.hpp"

namespace crosstally::local {

RowSet RowSet::where(const Column& column, const std::vector<std::uint8_t>& marks) {
  RowSet found(column.rows());
  if (const std::span<const RowSet> holders = column.rows_by_cell(); !holders.empty()) {
    for (Code cell = 0; cell < holders.size(); ++cell) {
      if (marks[cell] != 0) found.add(holders[cell]);
    }
    return found;
  }
  column.with_cells([&, mark = marks.data()](const auto& cells) {
    const std::size_t whole_words = cells.size() / 64;
    for (std::size_t i = 0; i < whole_words; ++i) {
      const auto* block = cells.data() + i * 64;
      std::uint64_t word = 0;
#pragma unroll
      for (unsigned bit = 0; bit < 64; ++bit) word |= std::uint64_t{mark[block[bit]]} << bit;
      found.words_[i] = word;
    }
    for (auto row = static_cast<Row>(whole_words * 64); row < cells.size(); ++row) {
      found.set(row, mark[cells[row]] != 0);
    }
  });
  return found;
}

std::vector<RowSet> RowSet::by_cell(const Column& column) {
  std::vector<RowSet> holders(column.end(), RowSet(column.rows()));
  column.with_cells([&](auto cells) {
    for (Row row = 0; row < cells.size(); ++row)
      holders[cells[row]].words_[row / 64] |= std::uint64_t{1} << row % 64;
  });
  return holders;
}

void RowSet::keep(const RowSet& other) {
  std::ranges::transform(words_, other.words_, words_.begin(),
                         [](auto a, auto b) { return a & b; });
}

void RowSet::add(const RowSet& other) {
  std::ranges::transform(words_, other.words_, words_.begin(),
                         [](auto a, auto b) { return a | b; });
}

void RowSet::remove(const RowSet& other) {
  std::ranges::transform(words_, other.words_, words_.begin(),
                         [](auto a, auto b) { return a & ~b; });
}

std::size_t RowSet::count() const {
  std::size_t count = 0;
  for (const std::uint64_t word : words_) count += std::popcount(word);
  return count;
}

std::size_t RowSet::count_shared(const RowSet& other) const {
  std::size_t count = 0;
#pragma clang loop vectorize(disable) unroll_count(4)
  for (std::size_t i = 0; i < words_.size(); ++i)
    count += std::popcount(words_[i] & other.words_[i]);
  return count;
}

std::vector<Row> RowSet::list() const {
  std::vector<Row> rows(count());
  Row* next = rows.data();
  Row first = 0;
  for (std::uint64_t word : words_) {
    for (; word != 0; word &= word - 1) *next++ = first + std::countr_zero(word);
    first += 64;
  }
  return rows;
}

}  // namespace crosstally::local
