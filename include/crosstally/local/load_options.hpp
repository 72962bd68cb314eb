#pragma once

#include <map>
#include <optional>

#include "crosstally/base/input.hpp"

namespace crosstally::local {

// The options of `load()`, and of a node's `load`. docs/files.md describes them.
struct LoadOptions {
  std::string entity;

  std::size_t header_row = 0;  // from 1, or 0 to look for it
  // In order. Given, it says that every other row is a record.
  std::optional<std::vector<std::size_t>> skipped_rows;
  std::optional<std::string> comment;  // empty when no row is a comment
  std::string records;                 // the path of the list that a JSON object wraps

  std::optional<bool> decimal_comma;
  std::optional<bool> day_first;
  Strings missing;  // in every field
  std::map<std::string, Strings> missing_by_field;
  std::map<std::string, std::string> separators;  // by field
};

// Checks every option, including those that web/local/read uses before the engine sees a file.
LoadOptions read_load_options(const Input& input);

// Refuses options that would do nothing in a file of that format. Empty for a list of objects.
void check_options_apply(const Input& input, std::string_view format);

}  // namespace crosstally::local
