#include "crosstally/local/sheet_reader.hpp"

#include <array>
#include <cmath>

#include "crosstally/local/domain.hpp"
#include "crosstally/local/spelling.hpp"

namespace crosstally::local {
namespace {

constexpr std::size_t opening_filled_rows = 60;
constexpr std::size_t opening_rows = 10'000;

// The first row that reaches more than half as far as the later rows do. Titles are narrower.
std::size_t find_header(const std::vector<std::size_t>& extents) {
  std::vector<std::size_t> later;
  std::ranges::copy_if(extents, std::back_inserter(later), [](auto extent) { return extent > 0; });
  if (later.empty()) return 0;
  later.erase(later.begin(), later.begin() + std::ssize(later) / 2);
  std::ranges::sort(later);
  const std::size_t usual = later[later.size() / 2];
  return std::ranges::find_if(extents, [&](auto extent) { return extent * 2 > usual; }) -
         extents.begin() + 1;
}

bool is_total_label(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  constexpr std::array<std::string_view, 6> labels = {"total", "totals", "grand total",
                                                      "sum",   "summe",  "gesamt"};
  return std::ranges::any_of(labels, [&](std::string_view label) {
    return std::ranges::equal(cell, label, [](char a, char b) { return (a | 0x20) == b; });
  });
}

// Years often name columns; other numbers and dates seldom do.
bool is_value(std::string_view cell) {
  const bool is_year = cell.size() == 4 && (cell.starts_with("19") || cell.starts_with("20"));
  return !is_year && (read_number(cell, '.') || read_date(cell, true));
}

}  // namespace

std::size_t SheetReader::split_row(std::string_view& rows) {
  cells_.clear();
  std::size_t extent = 0;
  for (bool ended = false; !ended;) {
    std::size_t size = 0;
    while (size < rows.size() && rows[size] != cell_end && rows[size] != row_end) ++size;
    cells_.push_back(trim(rows.substr(0, size)));
    if (!cells_.back().empty()) extent = cells_.size();
    ended = size == rows.size() || rows[size] == row_end;
    rows.remove_prefix(std::min(size + 1, rows.size()));
  }
  return extent;
}

MaybeProblem SheetReader::read(std::string_view rows) {
  if (opened_) return read_rows(rows);
  opening_ += rows;
  const auto needs_more = [&] {
    return filled_rows_ < opening_filled_rows && extents_.size() < opening_rows;
  };
  while (!rows.empty() && needs_more()) {
    extents_.push_back(split_row(rows));
    if (extents_.back() > 0) ++filled_rows_;
  }
  return needs_more() ? MaybeProblem() : read_opening();
}

MaybeProblem SheetReader::finish() {
  if (MaybeProblem fault = opened_ ? MaybeProblem() : read_opening()) return fault;
  if (!total_.empty()) warn(total_row_, "It was taken for a total and left out.", !total_adds_up());
  if (!header_.empty()) return {};
  return Problem{invalid_data, header_row_ == 0
                                   ? "The file is empty."
                                   : "The file has no header in the row that headerRow names."};
}

MaybeProblem SheetReader::read_opening() {
  opened_ = true;
  if (header_row_ == 0) {
    header_row_ = find_header(extents_);
    is_header_guessed_ = true;
  }
  return read_rows(std::exchange(opening_, {}));
}

MaybeProblem SheetReader::read_rows(std::string_view rows) {
  while (!rows.empty()) {
    const std::size_t extent = split_row(rows);
    ++row_;
    if (extent == 0) continue;
    if (row_ < header_row_) {
      // A lone cell is never a record, but several may be the true header.
      const auto filled = cells_.size() - std::ranges::count(cells_, std::string_view());
      if (is_header_guessed_) warn(row_, "It was taken for a title and left out.", filled > 1);
    } else if (MaybeProblem fault =
                   row_ == header_row_ ? read_header(extent) : read_record(extent)) {
      return fault;
    }
  }
  return {};
}

MaybeProblem SheetReader::read_header(std::size_t extent) {
  const auto values = std::count_if(cells_.begin(), cells_.end(), is_value);
  if (is_header_guessed_ && static_cast<std::size_t>(values) * 2 >= extent) {
    return raw_.fault_at(row_,
                         "This looks like data, not the names of columns. Add a header, or "
                         "give its row as headerRow.");
  }
  for (std::size_t i = 0; i < extent; ++i) {
    header_.emplace_back(cells_[i]);
    auto field = raw_.field(cells_[i].empty() ? "column " + format_count(i + 1) : header_[i]);
    if (!field) return field.error();
    if (*field != i) {
      return raw_.fault_at(row_, concat({"Two columns are named ", quote(header_[i]), "."}));
    }
  }
  return {};
}

MaybeProblem SheetReader::read_record(std::size_t extent) {
  // Some programs leave out empty cells at the end, but a lone cell is more likely a footnote.
  if (extent > header_.size() || (cells_.size() == 1 && header_.size() > 1)) {
    return raw_.fault_at(
        row_, concat({"It has ", format_count(extent), extent == 1 ? " cell" : " cells",
                      ", but the header in row ", format_count(header_row_), " has ",
                      format_count(header_.size()),
                      ". Check the row and its quotes, or set delimiter or headerRow."}));
  }
  if (extent > 1 && std::ranges::equal(header_, std::span(cells_).first(extent), same_bytes))
    return {};
  if (cells_.size() < header_.size() && !std::exchange(has_short_rows_, true)) {
    warn(row_, "It has fewer cells than the header, as later rows may.", true);
  }
  if (!total_.empty()) {
    const Strings held = std::exchange(total_, {});
    add_row(std::vector<std::string_view>(held.begin(), held.end()), total_row_);
  }
  cells_.resize(extent);
  if (looks_like_total()) {
    total_ = Strings(cells_.begin(), cells_.end());
    total_row_ = row_;
  } else {
    add_row(cells_, row_);
  }
  return {};
}

// A label that no earlier row has, and after it nothing but numbers.
bool SheetReader::looks_like_total() const {
  const auto label = std::ranges::find_if_not(cells_, &std::string_view::empty);
  if (!is_total_label(*label) || label + 1 == cells_.end() || raw_.rows() == 0) return false;
  const auto is_sum = [](std::string_view cell) {
    return cell.empty() || read_number(cell, '.') || read_number(cell, ',');
  };
  return raw_.fields()[label - cells_.begin()].column.find_text(*label) == no_value &&
         std::all_of(label + 1, cells_.end(), is_sum);
}

// Whether a number in the row is the sum of several above it. If not, it may be a record.
bool SheetReader::total_adds_up() const {
  for (std::size_t i = 0; i < total_.size(); ++i) {
    const Column& column = raw_.fields()[i].column;
    for (const char mark : {'.', ','}) {
      const auto total = read_number(total_[i], mark);
      if (!total) continue;
      double sum = 0;
      std::size_t terms = 0;
      for (Row row = 0; row < raw_.rows(); ++row) {
        const double term = read_number(column.text(column.at(row)), mark).value_or(0);
        sum += term;
        if (term != 0) ++terms;
      }
      if (terms > 1 && std::abs(sum - *total) <= std::abs(sum) * 1e-9) return true;
    }
  }
  return false;
}

void SheetReader::warn(std::size_t row, std::string_view remark, bool is_doubt) {
  warnings_.push_back(raw_.fault_at(row, remark).message);
  if (is_doubt) doubts_.push_back(warnings_.back());
}

void SheetReader::add_row(std::span<const std::string_view> cells, std::size_t place) {
  const Row row = raw_.add_row(place);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty()) continue;
    RawColumn& written = raw_.fields()[i];
    written.forms = RawTable::cell;
    written.column.set(row, written.column.add_text(cells[i]));
  }
}

}  // namespace crosstally::local
