#include "crosstally/local/event_dates.hpp"

#include <cmath>

#include "crosstally/base/dates.hpp"
#include "crosstally/local/debezium.hpp"

namespace crosstally::local {
namespace {

// The distance from 1970 at which one unit is likelier than the next finer one: from about four
// months, to the years 1837 and 2103. Further out, the finer unit gives a day in the years around
// 1970, as 9999-12-31 in milliseconds is 1978-01-11 in microseconds.
constexpr double nearest_likely_ms = 1e10;
constexpr double furthest_likely_ms = 4.2e12;

double to_milliseconds(double number, TimeUnit unit) {
  switch (unit) {
    case TimeUnit::days: return number * day_ms;
    case TimeUnit::seconds: return number * 1e3;
    case TimeUnit::milliseconds: return number;
    case TimeUnit::microseconds: return number / 1e3;
    case TimeUnit::nanoseconds: return std::round(number / 1e3) / 1e3;
  }
  return number;
}

std::optional<TimeUnit> unit_of_type(std::string_view type) {
  if (type.ends_with(".Date")) return TimeUnit::days;
  if (type.ends_with(".Timestamp")) return TimeUnit::milliseconds;
  if (type.ends_with(".MicroTimestamp")) return TimeUnit::microseconds;
  if (type.ends_with(".NanoTimestamp")) return TimeUnit::nanoseconds;
  return {};
}

// The coarsest of Debezium's units in which the number is a date at all, if that date is likely.
std::optional<TimeUnit> unit_by_size(double number) {
  for (const TimeUnit unit : {TimeUnit::days, TimeUnit::milliseconds, TimeUnit::microseconds}) {
    const double instant = to_milliseconds(number, unit);
    if (instant < earliest_instant || instant > latest_instant) continue;
    const bool is_likely =
        std::abs(instant) >= nearest_likely_ms && std::abs(instant) <= furthest_likely_ms;
    return unit == TimeUnit::days || is_likely ? std::optional(unit) : std::nullopt;
  }
  return TimeUnit::nanoseconds;
}

}  // namespace

Result<double> read_event_date(const Event& event, std::string_view column, double number,
                               std::optional<TimeUnit> stated) {
  const Value schema = debezium::member_schema(event.columns, column);
  const std::string_view type = (schema["items"] ? schema["items"] : schema)["name"].text();
  std::optional<TimeUnit> unit = type.empty() ? stated : unit_of_type(type);
  if (!unit && !type.empty()) {
    return Problem{invalid_data, concat({"The column ", quote(column), " is of the type ",
                                         quote(type), ", not a date. Declare it as a number."})};
  }
  if (!unit) {
    unit = event.stamp.origin.log == Log::versions ? TimeUnit::milliseconds : unit_by_size(number);
  }
  if (unit) return to_milliseconds(number, *unit);
  return Problem{invalid_data,
                 concat({"The date ", format_number(number), " in ", quote(column),
                         " could be in more than one unit. Send the events with their schemas, or "
                         "give the field's unit in domain.eventDateUnits."})};
}

}  // namespace crosstally::local
