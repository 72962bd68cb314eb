#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Instants are milliseconds since 1970, in UTC.
namespace crosstally {

inline constexpr double day_ms = 86'400'000;
inline constexpr double earliest_instant = -62'167'219'200'000;  // 0000-01-01
inline constexpr double latest_instant = 253'402'300'799'999;    // the end of 9999

// What a written date covers: a whole year, month or day, or one instant. Both ends are included.
struct DateSpan {
  double first;
  double last;
};

// Reads ISO 8601 (a blank may replace the T; no zone means UTC) or milliseconds since 1970.
std::optional<DateSpan> parse_date(std::string_view text);

// Writes an instant by a Java-style pattern of y, M, d, H, m, s, S, X and 'quoted' text.
// Other letters give nothing.
std::optional<std::string> format_date(double instant, std::string_view pattern);
std::string format_iso(double instant);

enum class Calendar : std::uint8_t { none, day, month, year };

std::string_view calendar_name(Calendar unit);

// Days, months or years, numbered so that neighbours differ by one.
double calendar_index(double instant, Calendar unit);
double calendar_start(double index, Calendar unit);

}  // namespace crosstally
