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
  bool looks_like_total() const;
  bool total_adds_up() const;
  MaybeProblem add_field(std::size_t column);
  MaybeProblem add_row(const Cells& cells, std::size_t place);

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
  bool has_short_rows_ = false;
  std::size_t note_row_ = 0;  // the last record, if it is only a few words in the first column
  Strings total_;             // a row that is a record only if others follow it
  std::size_t total_row_ = 0;
};

}  // namespace crosstally::local
