#pragma once

#include "crosstally/local/raw_table.hpp"

namespace crosstally::local {

// Reads JavaScript objects as web/local/read/objects.ts hands them over: a word for each value, and
// beside the words a JSON list of the names and values that have not crossed before. Going through
// JSON text alone would take three times as long.
//
// It also reads the parts of a column, from web/local/read/parquet-column.ts. Their JSON is
// `{ name, firstRow, known, values }`, where `values` follow the first `known` of the parts before.
// Each row has a word: 0 for no value, or else the number of its value, from 1.
class ObjectReader final : public RowReader {
 public:
  // A word is a number, then a bit that says "in a list", then three bits for one of these.
  enum Kind : std::uint8_t {
    known_value,   // the number is of a kept value
    kept_value,    // the next of the list, for the numbered member; it gets the next number
    single_value,  // the same, but it will not be named again
    new_member,    // the next of the list is its name, and the number is of its parent
    end_of_record,
    begin_item,  // see RawTable
    end_items,
    begin_items,  // the number is of the list's member
  };

  explicit ObjectReader(RawTable& raw) : raw_(raw), members_{&raw.root()} {}

  MaybeProblem read(std::string_view fresh_json, std::span<const std::uint32_t> words) override;

 private:
  MaybeProblem read_column(Value part, std::span<const std::uint32_t> words);

  RawTable& raw_;
  std::vector<RawTable::Member*> members_;
  std::vector<RawTable::Entry> kept_;
  std::vector<Code> column_values_;  // by word
};

}  // namespace crosstally::local
