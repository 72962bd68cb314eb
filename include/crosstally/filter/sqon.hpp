#pragma once

#include <map>
#include <string>

#include "crosstally/base/input.hpp"
#include "crosstally/filter/filter.hpp"

namespace crosstally {

// Where a request first names a field, and how it spells it.
struct Mention {
  std::string spelling;
  std::string path;
};

// By canonical name.
struct Mentions : std::map<std::string, Mention, std::less<>> {
  Strings whole_names;  // see Config
};

// Records a mention of the field and returns its canonical name.
std::string mention(Mentions& mentions, std::string_view spelling, std::string_view path);

// Reads SQON; absent means everything. Mistakes are filed with the input's complaint.
// `has` is allowed only where entities are counted.
Filter read_sqon(const Input& sqon, Mentions& mentions, bool counts_entities = false);

// Refuses a pattern that is too long to match quickly.
void check_pattern(const Input& place, std::string_view pattern);

}  // namespace crosstally
