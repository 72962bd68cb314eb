#pragma once

#include "crosstally/base/text.hpp"
#include "crosstally/local/raw_table.hpp"

namespace crosstally::local {

// Reads the rows that a CSV parser has split: finds the header, and passes over titles, empty
// rows, repeats of the header and a closing total.
class SheetReader {
 public:
  static constexpr char cell_end = '\0';
  static constexpr char row_end = '\1';

  // `header_row` counts from 1; with 0 it is looked for.
  SheetReader(RawTable& raw, std::size_t header_row) : raw_(raw), header_row_(header_row) {}

  // Whole rows, each closed by `row_end`, with `cell_end` between cells.
  MaybeProblem read(std::string_view rows);
  MaybeProblem finish();

  // Name the rows that were left out though they were not empty, and the first that was short.
  const Strings& warnings() const { return warnings_; }
  // Those of the warnings that may mean a lost or damaged record.
  const Strings& doubts() const { return doubts_; }

 private:
  // Splits off the first row into `cells_`, and gives the position of its last filled cell.
  std::size_t split_row(std::string_view& rows);
  MaybeProblem read_opening();
  MaybeProblem read_rows(std::string_view rows);
  MaybeProblem read_header(std::size_t extent);
  MaybeProblem read_record(std::size_t extent);
  bool looks_like_total() const;
  bool total_adds_up() const;
  void warn(std::size_t row, std::string_view remark, bool is_doubt);
  void add_row(std::span<const std::string_view> cells, std::size_t place);

  RawTable& raw_;
  std::size_t header_row_;
  std::string opening_;               // held until there is enough to find the header in
  std::vector<std::size_t> extents_;  // of the opening's rows
  std::size_t filled_rows_ = 0;
  bool opened_ = false;
  bool has_short_rows_ = false;
  bool is_header_guessed_ = false;
  std::size_t row_ = 0;
  std::vector<std::string_view> cells_;
  Strings header_;
  Strings total_;  // a row that is data only if others follow it
  std::size_t total_row_ = 0;
  Strings warnings_;
  Strings doubts_;
};

}  // namespace crosstally::local
