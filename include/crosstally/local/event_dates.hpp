#pragma once

#include "crosstally/local/event.hpp"

namespace crosstally::local {

// A number in a date column of an event, as milliseconds since 1970. Its unit is that of Debezium's
// schema, or else `stated`. Failing both, our own events count milliseconds, and Debezium's numbers
// are taken where their size leaves one likely unit.
Result<double> read_event_date(const Event& event, std::string_view column, double number,
                               std::optional<TimeUnit> stated);

}  // namespace crosstally::local
