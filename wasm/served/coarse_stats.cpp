#include "crosstally/served/coarse_stats.hpp"

#include <cfloat>
#include <cmath>

namespace crosstally::served {
namespace {

constexpr double steps_in_span = 5;
constexpr double most_steps_of_mean = 1'000;
// Steps of 1 would give the lowest and the highest whole number as they are.
constexpr double least_whole_step = 5;

// The least of 1, 2 and 5 times a power of ten that reaches `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(std::clamp(least, 1e-300, 1e307))));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

// By division, so that three steps of 0.1 are 0.3.
double steps_of(double step, double steps) {
  return std::clamp(step < 1 ? steps / std::round(1 / step) : steps * step, -DBL_MAX, DBL_MAX);
}

NumberSpan around(double min, double max, double least_step) {
  const double wanted = max / steps_in_span - min / steps_in_span;
  // Values that hardly differ would leave the steps too fine for a double.
  const double finest = std::abs(max) * 1e-9;
  const double step =
      round_step(std::max(least_step, wanted > finest ? wanted : std::max(std::abs(max), 1.0)));
  double first = std::floor(min / step);
  double last = std::floor(max / step) + 1;
  if (steps_of(step, first) > min) --first;
  if (steps_of(step, last) <= max) ++last;
  return {steps_of(step, first), steps_of(step, last)};
}

}  // namespace

NumberSpan coarse_span(const Stats& all, const Field& field) {
  if (field.type != FieldType::date) {
    return around(all.min, all.max, field.is_integral() ? least_whole_step : 0);
  }
  const auto year_of = [](double instant) { return calendar_index(instant, Calendar::year); };
  const auto start_of = [](double year) {
    return std::clamp(calendar_start(year, Calendar::year), earliest_instant, latest_instant);
  };
  // Half a year more keeps the dates of a single year from being taken for a single value.
  const NumberSpan years = around(year_of(all.min), year_of(all.max) + 0.5, 1);
  return {start_of(years.low), start_of(years.high)};
}

Stats coarse_stats(const Stats& exact, NumberSpan span, Count shown_values, Count shown_people) {
  if (shown_values == 0) return {};
  const double steps = std::clamp(static_cast<double>(shown_people), 1.0, most_steps_of_mean);
  const double step = round_step(span.high / steps - span.low / steps);
  const double mean = exact.sum / static_cast<double>(exact.count);
  const double shown = std::clamp(steps_of(step, std::round(mean / step)), span.low, span.high);
  return {shown_values, span.low, span.high, shown * static_cast<double>(shown_values)};
}

}  // namespace crosstally::served
