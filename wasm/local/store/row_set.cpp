#include "crosstally/local/row_set.hpp"

namespace crosstally::local {

RowSet RowSet::where(const Column& column, const std::vector<std::uint8_t>& marks) {
  RowSet found(column.rows());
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
