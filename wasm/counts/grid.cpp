#include "crosstally/counts/grid.hpp"

#include <cmath>
#include <limits>

namespace crosstally {

double bucket_index(const Interval& interval, double value) {
  if (interval.calendar != Calendar::none) return calendar_index(value, interval.calendar);
  return std::floor(value / interval.width);
}

double bucket_start(const Interval& interval, double index) {
  if (interval.calendar != Calendar::none) return calendar_start(index, interval.calendar);
  // Through whole numbers, so that the third bucket of 0.1 starts at 0.3.
  double scale = 1;
  for (int digits = 0; digits < 12; ++digits, scale *= 10) {
    const double whole = std::round(interval.width * scale);
    if (whole / scale == interval.width) return index * whole / scale;
  }
  return index * interval.width;
}

bool has_exact_edges(const Interval& interval) {
  int exponent = 0;
  const double leading_bits = std::ldexp(std::frexp(interval.width, &exponent), 24);
  return interval.width == std::floor(interval.width) || leading_bits == std::floor(leading_bits);
}

bool is_made_of(const Interval& wide, const Interval& fine) {
  if (wide.calendar == Calendar::none) {
    return fine.calendar == Calendar::none && std::fmod(wide.width, fine.width) == 0;
  }
  return fine.width == day_ms || fine.calendar == Calendar::day || fine == wide ||
         (fine.calendar == Calendar::month && wide.calendar == Calendar::year);
}

double index_of_start(const Interval& interval, double start) {
  if (interval.calendar != Calendar::none) return calendar_index(start, interval.calendar);
  return std::round(start / interval.width);
}

double bucket_span(const Interval& interval, const Stats& stats) {
  const double first = bucket_index(interval, stats.min);
  const double last = bucket_index(interval, stats.max);
  const bool is_distinct = std::max(std::abs(first), std::abs(last)) < 0x1p48;
  return is_distinct ? last - first + 1 : std::numeric_limits<double>::infinity();
}

Interval round_interval(const Stats& stats, double buckets, FieldType type, bool integral) {
  const auto fits = [&](const Interval& interval) {
    return bucket_span(interval, stats) <= buckets;
  };
  if (type == FieldType::date) {
    for (const Calendar unit : {Calendar::day, Calendar::month}) {
      if (fits({.calendar = unit})) return {.calendar = unit};
    }
    return {.calendar = Calendar::year};
  }
  // Below 1 the interval halves: a double holds those edges exactly, so a value on an edge falls
  // in the same bucket for a histogram and for a range filter.
  if (!integral && stats.min < stats.max && fits({.width = 1})) {
    double width = 1;
    while (fits({.width = width / 2})) width /= 2;
    return {.width = width};
  }
  double power = 1;
  while (power < 1e307) {
    for (const double step : {1, 2, 5}) {
      if (fits({.width = step * power})) return {.width = step * power};
    }
    power *= 10;
  }
  return {.width = std::numeric_limits<double>::max()};
}

Filter histogram_filter(std::string_view field, const Interval& interval, double index) {
  Filter range = leaf(Op::range, field);
  range.lower = number_bound(bucket_start(interval, index), true);
  range.upper = number_bound(bucket_start(interval, index + 1), false);
  return range;
}

Json interval_json(const Interval& interval) {
  if (interval.calendar != Calendar::none) return calendar_name(interval.calendar);
  return json_number(interval.width);
}

}  // namespace crosstally
