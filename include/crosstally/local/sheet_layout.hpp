#pragma once

#include "crosstally/local/load_options.hpp"
#include "crosstally/local/raw_table.hpp"

namespace crosstally::local {

// A row's cells, up to the last that is filled.
using Cells = std::vector<std::string_view>;

inline bool starts_with_hash(const Cells& row) { return !row.empty() && row[0].starts_with('#'); }

struct SheetLayout {
  std::size_t header_row = 0;  // from 1; 0 for a sheet without a filled row
  bool has_comments = false;   // the rows above the header that start with # were taken for such
};

// Finds the header among a sheet's first rows, in which those that the options leave out are
// empty. Refuses a sheet whose header, or whose first record, is in doubt.
Result<SheetLayout> find_layout(std::span<const Cells> rows, const LoadOptions& options,
                                const RawTable& raw);

}  // namespace crosstally::local
