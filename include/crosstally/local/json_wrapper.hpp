#pragma once

#include "crosstally/local/raw_table.hpp"

// JSON objects that hold a list of records, such as `{ "count": 2, "items": [...] }`.
namespace crosstally::local {

// Adds the records of the list at a dotted path.
MaybeProblem add_listed_records(RawTable& raw, Value wrapper, std::string_view path,
                                std::size_t line);

// Adds a file that is one object: the records that it wraps or, if it plainly is one, itself.
MaybeProblem add_lone_object(RawTable& raw, Value object, std::string_view id_field,
                             std::size_t line);

}  // namespace crosstally::local
