// Stats that give no one value away.
#pragma once

#include "crosstally/network/schema.hpp"
#include "crosstally/plan/probe.hpp"

namespace crosstally::served {

struct NumberSpan {
  double low = 0;
  double high = 0;
};

// Round numbers, or the starts of years, that lie around all of a field's values.
NumberSpan coarse_span(const Stats& all, const Field& field);

// `span` is of the whole file, so that no filter can narrow it down to one person's value. The sum
// moves in steps that are wider than any one person's part in it.
Stats coarse_stats(const Stats& exact, NumberSpan span, Count shown_values, Count shown_people);

}  // namespace crosstally::served
