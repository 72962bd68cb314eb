#include "crosstally/local/sheet_reader.hpp"

#include <array>
#include <cmath>

#include "crosstally/local/batch.hpp"
#include "crosstally/local/limits.hpp"
#include "crosstally/local/spelling.hpp"

namespace crosstally::local {
namespace {

constexpr std::size_t records_for_layout = 60;
constexpr std::size_t most_rows_for_layout = 100'000;

bool is_total_label(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  constexpr std::array<std::string_view, 6> labels = {"total", "totals", "grand total",
                                                      "sum",   "summe",  "gesamt"};
  return std::ranges::any_of(labels, [&](std::string_view label) {
    return std::ranges::equal(cell, label, [](char a, char b) { return (a | 0x20) == b; });
  });
}

}  // namespace

void SheetReader::mark_rows(std::span<char> lines, char delimiter) {
  for (char& c : lines) c = c == delimiter ? cell_end : c == '\n' ? row_end : c;
}

void SheetReader::take_row(std::string_view& rows) {
  ++row_;
  cells_.clear();
  for (bool ended = false; !ended;) {
    std::size_t size = 0;
    while (size < rows.size() && rows[size] != cell_end && rows[size] != row_end) ++size;
    cells_.push_back(trim(rows.substr(0, size)));
    ended = size == rows.size() || rows[size] == row_end;
    rows.remove_prefix(std::min(size + 1, rows.size()));
  }
  width_ = cells_.size();
  const bool is_comment =
      options_.comment && !options_.comment->empty() && cells_[0].starts_with(*options_.comment);
  const bool is_skipped =
      options_.skipped_rows && std::ranges::binary_search(*options_.skipped_rows, row_);
  if (is_skipped || (is_comment && row_ != options_.header_row)) cells_.clear();
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
}

MaybeProblem SheetReader::read(std::string_view rows, std::span<const std::uint32_t> /*words*/) {
  while (!layout_ && !rows.empty()) {
    const std::string_view before = rows;
    take_row(rows);
    opening_ += before.substr(0, before.size() - rows.size());
    if (!cells_.empty() && !starts_with_hash(cells_) && row_ > options_.header_row)
      ++opening_records_;
    if (opening_records_ < records_for_layout && row_ < most_rows_for_layout &&
        opening_.size() < most::record_bytes) {
      continue;
    }
    if (MaybeProblem fault = read_opening()) return fault;
  }
  return read_rows(rows);
}

MaybeProblem SheetReader::read_opening() {
  const std::string opening = std::exchange(opening_, {});
  std::vector<Cells> rows;
  row_ = 0;
  for (std::string_view rest = opening; !rest.empty();) {
    take_row(rest);
    rows.push_back(cells_);
  }
  auto layout = find_layout(rows, options_, raw_);
  if (!layout) return layout.error();
  layout_ = *layout;
  row_ = 0;
  return read_rows(opening);
}

MaybeProblem SheetReader::finish() {
  if (MaybeProblem fault = layout_ ? MaybeProblem() : read_opening()) return fault;
  if (header_.empty()) {
    return Problem{invalid_data, options_.header_row == 0
                                     ? "The file is empty."
                                     : "The file has no header in the row that headerRow names."};
  }
  if (!total_.empty())
    raw_.warn_at(total_row_, "It was taken for a total and left out.", !total_adds_up());
  if (header_.size() == 1 && raw_.rows() == 0) {
    raw_.warn_at(layout_.value_or(SheetLayout()).header_row,
                 "It is all that the file holds, so it may be a message, not a header.", true);
  }
  if (note_row_ > 0) {
    raw_.warn_at(note_row_, "It was counted, but may be a footnote: if so, list it in skipRows.",
                 true);
  }
  return {};
}

MaybeProblem SheetReader::read_rows(std::string_view rows) {
  while (!rows.empty()) {
    take_row(rows);
    // Empty rows take no memory, but they take time.
    if (row_ > 2 * most::rows) return check_size(row_, 0);
    if (cells_.empty()) continue;
    const std::size_t header_row = layout_.value_or(SheetLayout()).header_row;
    if (row_ < header_row) {
      pass_over_title();
    } else if (MaybeProblem fault = row_ == header_row ? read_header() : read_record()) {
      return fault;
    }
  }
  enter_cells();
  return {};
}

void SheetReader::pass_over_title() {
  if (options_.header_row > 0) return;
  if (!options_.comment && starts_with_hash(cells_))
    return raw_.warn_at(row_, "It was taken for a comment and left out.");
  // A lone cell is never a record, but several may be the true header.
  const auto filled = std::ssize(cells_) - std::ranges::count(cells_, std::string_view());
  raw_.warn_at(row_, "It was taken for a title and left out.", filled > 1);
}

MaybeProblem SheetReader::read_header() {
  header_.assign(cells_.begin(), cells_.end());
  fields_.assign(width_, RawTable::no_field);
  waiting_.resize(width_);
  for (std::size_t column = 0; column < header_.size(); ++column) {
    if (MaybeProblem fault = header_[column].empty() ? MaybeProblem() : add_field(column))
      return fault;
  }
  return {};
}

MaybeProblem SheetReader::add_field(std::size_t column) {
  const bool is_named = column < header_.size() && !header_[column].empty();
  const std::string wanted = is_named ? header_[column] : "column " + format_count(column + 1);
  std::string name = wanted;
  for (std::size_t copy = 2; raw_.has_field(name); ++copy)
    name = concat({wanted, " (", format_count(copy), ")"});
  if (!is_named || name != wanted) {
    raw_.warn(
        concat({"Column ", format_count(column + 1), is_named ? " repeats a name" : " has no name",
                ", so it is called ", quote(name), "."}));
  }
  auto field = raw_.field(name);
  if (!field) return field.error();
  fields_[column] = *field;
  return {};
}

// "#1" and "#fff" are values, unless the file has shown that it has comments.
bool SheetReader::may_be_comment() const {
  return !options_.comment && starts_with_hash(cells_) &&
         (layout_.value_or(SheetLayout()).has_comments || cells_[0].starts_with("# ") ||
          (width_ == 1 && header_.size() > 1));
}

MaybeProblem SheetReader::check_width() {
  const bool is_wide = cells_.size() > header_.size() && width_ > fields_.size();
  // Some programs leave out empty cells at the end, but a lone cell is more likely a footnote.
  if (is_wide || (width_ == 1 && header_.size() > 1)) {
    return raw_.fault_at(
        row_, concat({"It has ", format_count(cells_.size()), is_wide ? " cells" : " cell",
                      ", but the header in row ",
                      format_count(layout_.value_or(SheetLayout()).header_row), " has ",
                      format_count(header_.size()),
                      ". Check the row and its quotes, or set the load option delimiter, headerRow "
                      "or skipRows."}));
  }
  if (width_ < header_.size() && !std::exchange(has_short_rows_, true))
    raw_.warn_at(row_, "It has fewer cells than the header, as later rows may.", true);
  return {};
}

MaybeProblem SheetReader::read_record() {
  if (cells_.size() > 1 && std::ranges::equal(header_, cells_)) return {};
  if (may_be_comment()) {
    if (cells_.size() > 1 || header_.size() == 1) {
      return raw_.fault_at(row_,
                           "It starts with #, so it may be a comment or a record. Set the load "
                           "option comment to \"#\" or to false.");
    }
    raw_.warn_at(row_, "It was taken for a comment and left out.");
    return {};
  }
  if (MaybeProblem fault = check_width()) return fault;
  if (!total_.empty()) {
    const Strings held = std::exchange(total_, {});
    if (MaybeProblem fault = add_row({held.begin(), held.end()}, total_row_)) return fault;
    enter_cells();
  }
  if (options_.skipped_rows) return add_row(cells_, row_);

  note_row_ = cells_.size() == 1 && header_.size() > 1 && has(cells_[0], " ") ? row_ : 0;
  if (!looks_like_total()) return add_row(cells_, row_);
  total_.assign(cells_.begin(), cells_.end());
  total_row_ = row_;
  return {};
}

// A label that no earlier row has, and after it nothing but numbers.
bool SheetReader::looks_like_total() {
  const auto label = std::ranges::find_if_not(cells_, &std::string_view::empty);
  if (!is_total_label(*label) || label + 1 == cells_.end() || raw_.rows() == 0) return false;
  enter_cells();
  const auto is_sum = [](std::string_view cell) {
    return cell.empty() || read_number(cell, '.') || read_number(cell, ',');
  };
  const std::size_t field = fields_[label - cells_.begin()];
  return (field == RawTable::no_field ||
          raw_.fields()[field].column.find_text(*label) == no_value) &&
         std::all_of(label + 1, cells_.end(), is_sum);
}

// Whether a number in the row is the sum of several above it. If not, it may be a record.
bool SheetReader::total_adds_up() const {
  for (std::size_t i = 0; i < total_.size(); ++i) {
    if (fields_[i] == RawTable::no_field) continue;
    const Column& column = raw_.fields()[fields_[i]].column;
    for (const char mark : {'.', ','}) {
      const auto total = read_number(total_[i], mark);
      if (!total) continue;
      double sum = 0;
      std::size_t terms = 0;
      for (Row row = 0; row < raw_.rows(); ++row) {
        column.each_value(column.at(row), [&](Code value) {
          const double term = read_number(column.text(value), mark).value_or(0);
          sum += term;
          if (term != 0) ++terms;
        });
      }
      if (terms > 1 && std::abs(sum - *total) <= std::abs(sum) * 1e-9) return true;
    }
  }
  return false;
}

MaybeProblem SheetReader::add_row(const Cells& cells, std::size_t place) {
  raw_.add_row(place);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cells[column].empty()) continue;
    if (fields_[column] == RawTable::no_field) {
      if (MaybeProblem fault = add_field(column)) return fault;
    }
    waiting_[column].push_back({static_cast<Row>(raw_.rows() - 1), cells[column]});
  }
  return {};
}

void SheetReader::enter_cells() {
  if (std::exchange(entered_rows_, raw_.rows()) == raw_.rows()) return;
  for (std::size_t column = 0; column < waiting_.size(); ++column) {
    if (!waiting_[column].empty()) raw_.set_cells(fields_[column], waiting_[column]);
    waiting_[column].clear();
  }
}

}  // namespace crosstally::local
