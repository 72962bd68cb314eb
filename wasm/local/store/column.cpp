#include "crosstally/local/column.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "crosstally/base/dates.hpp"
#include "crosstally/base/text.hpp"

namespace crosstally::local {
namespace {

// Adding zero turns -0 into 0.
auto bytes_of(double number) { return std::bit_cast<std::array<char, 8>>(number + 0.0); }

}  // namespace

Code Column::add_number(double number) { return entries_.intern({bytes_of(number).data(), 8}); }

Code Column::find_number(double number) const {
  return entries_.find({bytes_of(number).data(), 8});
}

Code Column::add_list(std::span<const Code> values) {
  if (std::ranges::count(values, no_value) == std::ssize(values)) return no_value;
  list_entry_.resize(1 + values.size_bytes(), list_mark);
  char* at = list_entry_.data() + 1;
  for (const Code value : values)
    std::memcpy(std::exchange(at, at + sizeof value), &value, sizeof value);
  const Code fresh = end();
  const Code list = entries_.intern({list_entry_.data(), list_entry_.size()});
  if (list == fresh) lists_.push_back(list);
  return list;
}

Code Column::add_list(const Column& source, Code list, std::span<const Code> codes) {
  std::vector<Code> values;
  source.each_value_or_gap(list, [&](Code value) { values.push_back(codes[value]); });
  return add_list(values);
}

Code Column::add_copy(const Column& source, Code cell) {
  if (cell == no_value) return no_value;
  if (!source.is_list(cell)) return add_text(source.text(cell));
  std::vector<Code> values;
  source.each_value_or_gap(cell, [&](Code value) { values.push_back(add_copy(source, value)); });
  return add_list(values);
}

std::string Column::key(Code value, const Field& field) const {
  return field.is_numeric() ? format_number(number(value)) : std::string(text(value));
}

void Column::write(Code cell, const Field& field, Gaps gaps, JsonText& out) const {
  if (is_list(cell)) {
    out.open('[');
    each_value_or_gap(cell, [&](Code value) {
      if (value != no_value) return write(value, field, gaps, out);
      if (gaps == Gaps::as_null) out.raw("null");
    });
    out.close(']');
    return;
  }
  switch (field.type) {
    case FieldType::number: out.number(number(cell)); break;
    case FieldType::date: out.string(format_iso(number(cell))); break;
    case FieldType::boolean: out.raw(text(cell)); break;
    default: out.string(text(cell));
  }
}

std::span<const RowSet> Column::rows_by_cell() const {
  // Together they then take about two bytes for each row, at most.
  constexpr Code most_values = 16;
  // Making them costs about as much as this many reads without them.
  constexpr unsigned reads_before = 3;
  if (end() > most_values + 1 || reads_ < reads_before) {
    rows_by_cell_.clear();
    ++reads_;
  } else if (rows_by_cell_.empty()) {
    rows_by_cell_ = RowSet::by_cell(*this);
  }
  return rows_by_cell_;
}

void Column::make_room(Row row, Code cell) {
  const auto move_cells = [](auto& from, auto& to) {
    to.assign(from.begin(), from.end());
    std::decay_t<decltype(from)>().swap(from);
  };
  while (cell > highest_) {
    width_ == 1 ? move_cells(narrow_, medium_) : move_cells(medium_, wide_);
    width_ *= 2;
    highest_ = width_ == 2 ? UINT16_MAX : UINT32_MAX;
  }
  if (row < room_) return;
  room_ = std::max<std::size_t>(row + 1, 2 * room_);
  width_ == 1 ? narrow_.resize(room_) : width_ == 2 ? medium_.resize(room_) : wide_.resize(room_);
}

bool Column::sweep() {
  if (swept_bytes_ == 0) swept_bytes_ = entries_.bytes();
  // A sweep reads every row, so it waits until as many bytes have been added.
  constexpr std::size_t slack = 16'384;
  if (entries_.bytes() < 2 * swept_bytes_ + rows() + slack) return false;
  Column kept;
  CellCopier copier(*this, kept);
  for (Row row = 0; row < rows(); ++row) copier.copy(row, row);
  *this = std::move(kept);
  swept_bytes_ = entries_.bytes();
  return true;
}

}  // namespace crosstally::local
