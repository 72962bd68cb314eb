#pragma once

#include "crosstally/local/raw_table.hpp"

namespace crosstally::local {

// Reads a JSON list of records, or JSON Lines, from pieces cut anywhere. It only finds where each
// record ends, so that the parser never holds more than one.
class JsonReader final : public RowReader {
 public:
  // `records` is the path of the list in each object, if that is known. Otherwise a file that is
  // one object without `id_field` may wrap its records, unless it is JSON Lines.
  JsonReader(RawTable& raw, std::string id_field, bool is_lines, std::string records)
      : raw_(raw),
        id_field_(std::move(id_field)),
        records_(std::move(records)),
        is_lines_(is_lines) {}

  MaybeProblem read(std::string_view piece, std::span<const std::uint32_t> words) override;
  MaybeProblem finish() override;

 private:
  MaybeProblem read_between_records(char c);
  // Moves `at` past the end of the open record, or to the end of the piece.
  void scan_record(std::string_view piece, std::size_t& at);
  MaybeProblem add(std::string_view text, std::size_t line, bool may_wrap);
  MaybeProblem add_first(bool is_alone);

  RawTable& raw_;
  std::string id_field_;
  std::string records_;
  bool is_lines_;
  std::string open_record_;  // the part that earlier pieces held
  std::string first_;        // an unlisted first record, held until more follow
  std::size_t first_line_ = 0;
  std::size_t line_ = 1;
  std::size_t record_line_ = 1;
  std::size_t depth_ = 0;
  bool in_list_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace crosstally::local
