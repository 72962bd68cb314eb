#pragma once

#include "crosstally/local/sheet_layout.hpp"

namespace crosstally::local {

// Reads the rows of a CSV file or a workbook, already split into cells. It passes over empty rows,
// comments, titles, repeats of the header and a closing total.
class SheetReader final : public RowReader {
 public:
  static constexpr char cell_end = '\0';
  static constexpr char row_end = '\1';

  SheetReader(RawTable& raw, const LoadOptions& options) : raw_(raw), options_(options) {}

  // Turns plain lines into the form that `read` takes.
  static void mark_rows(std::span<char> lines, char delimiter);

  // Whole rows, each closed by `row_end`, with `cell_end` between cells.
  MaybeProblem read(std::string_view rows, std::span<const std::uint32_t> words) override;
  MaybeProblem finish() override;

 private:
  // Moves the first row into `cells_`, which stays empty if the options leave that row out.
  void take_row(std::string_view& rows);
  MaybeProblem read_opening();
  MaybeProblem read_rows(std::string_view rows);
  void pass_over_title();
  MaybeProblem read_header();
  MaybeProblem read_record();
  MaybeProblem check_width();
  bool may_be_comment() const;
  bool looks_like_total();
  bool total_adds_up() const;
  MaybeProblem add_field(std::size_t column);
  MaybeProblem add_row(const Cells& cells, std::size_t place);
  void enter_cells();

  RawTable& raw_;
  const LoadOptions& options_;

  std::string opening_;  // the first rows, held until there are enough to find the layout in
  std::size_t opening_records_ = 0;
  std::optional<SheetLayout> layout_;

  std::size_t row_ = 0;
  Cells cells_;
  std::size_t width_ = 0;  // with the empty cells at the end

  Strings header_;
  std::vector<std::size_t> fields_;  // by column; a column without a name has none until it is used
  // The cells of the latest rows, by column. A column's dictionary is searched much faster for many
  // cells in a row, as the processor then waits for several parts of memory at once.
  std::vector<std::vector<RawTable::Cell>> waiting_;
  std::size_t entered_rows_ = 0;
  bool has_short_rows_ = false;
  std::size_t note_row_ = 0;  // the last record, if it is only a few words in the first column
  Strings total_;             // a row that is a record only if others follow it
  std::size_t total_row_ = 0;
};

}  // namespace crosstally::local
