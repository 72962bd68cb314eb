#pragma once

#include <span>
#include <string>

#include "crosstally/base/json_text.hpp"
#include "crosstally/local/row_set.hpp"
#include "crosstally/network/schema.hpp"

namespace crosstally::local {

// One field of every row. A cell is one code: of nothing, of a value, or of a list of values.
// Filters and counts therefore work on each distinct cell once, and pass over the rows only to
// read codes. Numbers and dates are held as the bytes of a double, booleans as their words.
class Column {
 public:
  Code add_text(std::string_view text) { return entries_.intern(text); }
  Code add_number(double number);
  // A `no_value` among the values is a gap, which keeps the others in their positions.
  Code add_list(std::span<const Code> values);
  // Adds a list of another column, whose values have `codes` here.
  Code add_list(const Column& source, Code list, std::span<const Code> codes);
  // Adds what a cell of another column holds.
  Code add_copy(const Column& source, Code cell);

  Code find_text(std::string_view text) const { return entries_.find(text); }
  Code find_number(double number) const;

  std::string_view text(Code value) const { return entries_[value]; }
  double number(Code value) const { return load_bytes<double>(entries_[value].data()); }
  // As a bucket key: a number in decimal, a date in milliseconds.
  std::string key(Code value, const Field& field) const;

  // A value or a list of values, with dates in ISO 8601. A gap is null, or is left out.
  enum class Gaps : std::uint8_t { as_null, left_out };
  void write(Code cell, const Field& field, Gaps gaps, JsonText& out) const;

  bool is_list(Code cell) const {
    const std::string_view entry = entries_[cell];
    return entry.size() % sizeof(Code) == 1 && entry[0] == list_mark;
  }
  const std::vector<Code>& lists() const { return lists_; }
  Code end() const { return entries_.end(); }

  template <class Visit>
  void each_value(Code cell, Visit visit) const {
    each_value_or_gap(cell, [&](Code value) {
      if (value != no_value) visit(value);
    });
  }

  template <class Visit>
  void each_value_or_gap(Code cell, Visit visit) const {
    if (cell == no_value) return;
    if (!is_list(cell)) return static_cast<void>(visit(cell));
    const std::string_view list = entries_[cell];
    for (std::size_t at = 1; at < list.size(); at += sizeof(Code)) {
      visit(load_bytes<Code>(list.data() + at));
    }
  }

  // Every value in the dictionary, including those that no row holds any more.
  template <class Visit>
  void each_distinct(Visit visit) const {
    for (Code code = 1; code < end(); ++code) {
      if (!is_list(code)) visit(code);
    }
  }

  // Calls `visit` with the cells, in the narrowest integers that hold them.
  template <class Visit>
  auto with_cells(Visit visit) const {
    if (width_ == 1) return visit(std::span(narrow_.data(), rows_));
    return width_ == 2 ? visit(std::span(medium_.data(), rows_))
                       : visit(std::span(wide_.data(), rows_));
  }

  // The rows that hold each cell, which filter and count much faster than the cells do. Empty
  // unless the column has few cells, and has been asked this several times since it last changed.
  std::span<const RowSet> rows_by_cell() const;

  std::size_t rows() const { return rows_; }
  Code at(Row row) const {
    return row < rows_ ? with_cells([&](auto cells) -> Code { return cells[row]; }) : no_value;
  }
  void set(Row row, Code cell) {
    if (row >= room_ || cell > highest_) make_room(row, cell);
    if (row >= rows_) rows_ = row + 1;
    reads_ = 0;
    if (width_ == 1)
      narrow_[row] = static_cast<std::uint8_t>(cell);
    else if (width_ == 2)
      medium_[row] = static_cast<std::uint16_t>(cell);
    else
      wide_[row] = cell;
  }
  // Adds empty cells up to that many rows.
  void pad(std::size_t count) {
    if (rows() < count) set(static_cast<Row>(count - 1), no_value);
  }

  // What it takes once padded to `count` rows.
  std::size_t bytes(std::size_t count) const { return entries_.bytes() + count * width_; }

  // Drops values that no row holds, once they may outweigh the rest. True when codes changed.
  bool sweep();

 private:
  // Starts no UTF-8 text, and a list's length is never a double's.
  static constexpr char list_mark = '\xFF';

  void make_room(Row row, Code cell);

  Dictionary entries_;
  std::vector<Code> lists_;
  std::vector<char> list_entry_;  // kept between calls, to spare an allocation for every row
  std::vector<std::uint8_t> narrow_;
  std::vector<std::uint16_t> medium_;
  std::vector<std::uint32_t> wide_;
  unsigned width_ = 1;
  Code highest_ = UINT8_MAX;
  std::size_t rows_ = 0;
  std::size_t room_ = 0;  // the size of the vector in use, whose spare cells are empty
  std::size_t swept_bytes_ = 0;
  mutable unsigned reads_ = 0;  // since the last change
  mutable std::vector<RowSet> rows_by_cell_;
};

// Copies cells between two columns, each distinct one once.
class CellCopier {
 public:
  CellCopier(const Column& source, Column& target)
      : source_(source), target_(target), copies_(source.end()) {}

  void copy(Row from, Row to) {
    const Code cell = source_.at(from);
    if (copies_[cell] == no_value) copies_[cell] = target_.add_copy(source_, cell);
    target_.set(to, copies_[cell]);
  }

 private:
  const Column& source_;
  Column& target_;
  std::vector<Code> copies_;
};

}  // namespace crosstally::local
