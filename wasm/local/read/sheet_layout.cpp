#include "crosstally/local/sheet_layout.hpp"

#include "crosstally/local/domain.hpp"
#include "crosstally/local/spelling.hpp"

namespace crosstally::local {
namespace {

constexpr std::size_t most_label_rows = 3;

bool is_typed(std::string_view cell) {
  return read_number(cell, '.') || read_number(cell, ',') || read_date(cell, true) ||
         read_date(cell, false) || read_boolean(cell, false);
}

// Years often name columns; other numbers and dates seldom do.
bool is_unlike_a_name(std::string_view cell) {
  const bool is_year = cell.size() == 4 && (cell.starts_with("19") || cell.starts_with("20"));
  return !is_year && is_typed(cell);
}

class LayoutFinder {
 public:
  LayoutFinder(std::span<const Cells> rows, const LoadOptions& options, const RawTable& raw)
      : rows_(rows), options_(options), raw_(raw) {}

  Result<SheetLayout> find() {
    layout_.header_row = options_.header_row;
    if (MaybeProblem fault = options_.header_row == 0 ? find_header() : MaybeProblem())
      return *fault;
    if (options_.skipped_rows || layout_.header_row == 0 || layout_.header_row > rows_.size())
      return layout_;
    const std::size_t header = layout_.header_row - 1;
    const std::vector<std::size_t> records = filled_rows(header + 1, &rows_[header]);
    const std::size_t labels = count_label_rows(records, rows_[header]);
    if (labels == 0) return layout_;
    Strings numbers;
    for (const std::size_t row : std::span(records).first(labels))
      numbers.push_back(format_count(row + 1));
    return raw_.fault_at(
        records[0] + 1,
        concat({"It looks like labels or units, not a record. Set the load option skipRows to [",
                join(numbers, ", "),
                "] to leave that out, or to [] if it is a record. If it is the header, set "
                "headerRow."}));
  }

 private:
  // Positions from `first` on, without the repeats of `header`.
  std::vector<std::size_t> filled_rows(std::size_t first, const Cells* header = nullptr) const {
    std::vector<std::size_t> filled;
    for (std::size_t i = first; i < rows_.size(); ++i) {
      if (!rows_[i].empty() && (header == nullptr || rows_[i] != *header)) filled.push_back(i);
    }
    return filled;
  }

  MaybeProblem find_header() {
    std::size_t body = 0;
    while (!options_.comment && body < rows_.size() &&
           (rows_[body].empty() || starts_with_hash(rows_[body]))) {
      ++body;
    }
    if (body == rows_.size()) body = 0;
    const std::vector<std::size_t> filled = filled_rows(body);
    if (filled.empty()) return {};

    // It is the first row that reaches more than half as far as later rows do. Titles are narrower.
    std::vector<std::size_t> widths;
    for (const std::size_t i : std::span(filled).subspan(filled.size() / 2))
      widths.push_back(rows_[i].size());
    std::ranges::sort(widths);
    const std::size_t usual = widths[widths.size() / 2];
    const std::size_t header =
        *std::ranges::find_if(filled, [&](std::size_t i) { return rows_[i].size() * 2 > usual; });
    layout_.header_row = header + 1;
    if (MaybeProblem fault = read_hashed_rows(body)) return fault;

    const Cells& names = rows_[layout_.header_row - 1];
    if (std::ranges::count_if(names, is_unlike_a_name) * 4 >= std::ssize(names)) {
      return raw_.fault_at(layout_.header_row,
                           "This looks like data, not the names of columns. Add a header, or give "
                           "its row in the load option headerRow.");
    }
    if (widths.size() > 1 && widths[(widths.size() - 1) / 2] > names.size()) {
      return raw_.fault_at(layout_.header_row,
                           "It has fewer cells than most rows below, so it may not be the header. "
                           "Give the header's row in the load option headerRow, or set delimiter.");
    }
    return {};
  }

  // The rows before `body` are comments, unless one is as wide as the table and may be its header.
  MaybeProblem read_hashed_rows(std::size_t body) {
    const std::size_t below = layout_.header_row - 1;
    std::vector<std::size_t> wide;
    for (std::size_t i = 0; i < body; ++i) {
      if (rows_[i].size() >= rows_[below].size()) wide.push_back(i);
      layout_.has_comments |= !rows_[i].empty();
    }
    if (wide.empty()) return {};
    if (std::ranges::any_of(rows_[below], is_unlike_a_name)) {
      if (wide.size() == 1) {
        layout_.header_row = wide[0] + 1;
        layout_.has_comments = filled_rows(0)[0] < wide[0];
        return {};
      }
    } else if (wide.size() > 1 || rows_[wide[0]][0].starts_with("# ") ||
               count_label_rows(filled_rows(below), {}) > 0) {
      return {};
    }
    return raw_.fault_at(wide.back() + 1,
                         "It starts with #, so it may be a comment or the header. Set the load "
                         "option comment to \"#\", or headerRow to the header's row.");
  }

  bool is_missing(std::string_view cell) const {
    const auto lists_it = [&](const auto& entry) { return is_among(cell, entry.second); };
    return is_placeholder(cell) || is_among(cell, options_.missing) ||
           std::ranges::any_of(options_.missing_by_field, lists_it);
  }

  // The top of a column that is mostly numbers, dates or booleans.
  struct ColumnTop {
    std::size_t labels = 0;  // rows up to the last word above its first such value
    std::size_t typed = 0;
    bool starts_typed = false;
  };

  ColumnTop top_of(std::size_t column, std::span<const std::size_t> records) const {
    ColumnTop top;
    Cells labels;
    std::size_t others = 0;
    for (std::size_t i = 0; i < records.size(); ++i) {
      const Cells& row = rows_[records[i]];
      if (column >= row.size() || is_missing(row[column])) continue;
      const std::string_view cell = row[column];
      // 90+ and <5 are odd values, not labels.
      const bool is_word = !is_digit(cell[0]) && cell[0] != '<' && cell[0] != '>';
      if (is_typed(cell)) {
        ++top.typed;
        top.starts_typed |= i == 0;
      } else if (is_word && top.typed == 0 && i == top.labels && i < most_label_rows) {
        labels.push_back(cell);
        top.labels = i + 1;
      } else if (is_among(cell, labels)) {
        return {};
      } else {
        ++others;
      }
    }
    return top.typed > others ? top : ColumnTop();
  }

  // How many of the first records have words where the others have numbers, or echo the header.
  std::size_t count_label_rows(std::span<const std::size_t> records, const Cells& header) const {
    if (records.empty()) return 0;
    const Cells& first = rows_[records[0]];
    std::size_t rows = 1;
    std::size_t labelled = 0;
    std::size_t fitting = 0;
    std::size_t typed_below = 0;
    std::size_t echoes = 0;
    for (std::size_t column = 0; column < first.size(); ++column) {
      const ColumnTop top = top_of(column, records);
      if (top.starts_typed) ++fitting;
      if (top.labels > 0) {
        rows = std::max(rows, top.labels);
        ++labelled;
        typed_below += top.typed;
      }
      if (column < header.size() && !first[column].empty() &&
          loose_name(first[column]) == loose_name(header[column])) {
        ++echoes;
      }
    }
    const bool echoes_header = echoes > 1 && echoes * 2 > header.size();
    return (labelled > fitting && typed_below > 1) || echoes_header ? rows : 0;
  }

  std::span<const Cells> rows_;
  const LoadOptions& options_;
  const RawTable& raw_;
  SheetLayout layout_;
};

}  // namespace

Result<SheetLayout> find_layout(std::span<const Cells> rows, const LoadOptions& options,
                                const RawTable& raw) {
  return LayoutFinder(rows, options, raw).find();
}

}  // namespace crosstally::local
