#pragma once

#include "crosstally/local/event.hpp"

// How Debezium's connectors write a change's place in the log, and the values of its row.
namespace crosstally::local::debezium {

// Nothing if the change cannot be ordered.
std::optional<Stamp> log_position(Value change);

// The schema of one member of a struct. Absent when the event came without its schema.
Value member_schema(Value schema, std::string_view name);

// Refuses a row with a placeholder for a large value that the log left out.
MaybeProblem check_available(Value row);

// The row with its binary decimals as JSON numbers. Null if it has none.
Result<std::unique_ptr<DecodedRow>> decode_decimals(Value row, Value schema);

}  // namespace crosstally::local::debezium
