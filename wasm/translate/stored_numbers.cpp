#include "crosstally/translate/stored_numbers.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "crosstally/base/limits.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally {
namespace {

struct Extent {
  double lowest;
  double highest;
};

// A node answers a number past these with an error, not with no matches.
Extent extent_of(Storage storage) {
  constexpr double any = std::numeric_limits<double>::max();
  constexpr double single = std::numeric_limits<float>::max();
  constexpr auto extents = std::to_array<Extent>({{-any, any},
                                                  {INT8_MIN, INT8_MAX},
                                                  {INT16_MIN, INT16_MAX},
                                                  {INT32_MIN, INT32_MAX},
                                                  {-0x1p63, 0x1p63 - 1024},
                                                  {-single, single},
                                                  {-any, any}});
  return extents[static_cast<std::size_t>(storage)];
}

// Digits past what a double holds are passed on as written.
bool is_long_integer(std::string_view text, double number) {
  return std::abs(number) > static_cast<double>(limits::count) && is_integer_text(text);
}

Filter closed_range(const Field& field, std::optional<double> lower, std::optional<double> upper) {
  if (lower && upper && *lower > *upper) return nothing();
  Filter range = leaf(Op::range, field.name);
  if (lower) range.lower = number_bound(*lower, true);
  if (upper) range.upper = number_bound(*upper, true);
  return range;
}

std::optional<Bound> number_bound_for(const Field& field, const Bound& bound, double inward) {
  const double number = parse_number(bound.text).value_or(0);
  const Extent extent = extent_of(field.storage);
  const double clamped = std::clamp(number, extent.lowest, extent.highest);
  if (clamped != number) {
    const bool excludes_all = (number - clamped) * inward > 0;
    return excludes_all ? std::nullopt : std::optional(number_bound(clamped, true));
  }
  if (is_long_integer(bound.text, number)) return Bound{bound.text, number, bound.inclusive};
  if (!field.is_integral() || std::abs(number) >= static_cast<double>(limits::count)) {
    return number_bound(number, bound.inclusive);
  }
  double whole = std::ceil(number * inward) * inward;
  if (whole == number && !bound.inclusive) whole += inward;
  if (whole < extent.lowest || whole > extent.highest) return {};
  return number_bound(whole, true);
}

// Ends that are equal as doubles may still differ as long integers.
bool is_empty_range(const Filter& range) {
  if (!range.lower || !range.upper) return false;
  if (range.lower->text != range.upper->text) return range.lower->number > range.upper->number;
  return !range.lower->inclusive || !range.upper->inclusive;
}

Filter number_range(const Filter& clause, const Field& field) {
  Filter range = leaf(Op::range, field.name);
  if (clause.lower) range.lower = number_bound_for(field, *clause.lower, 1);
  if (clause.upper) range.upper = number_bound_for(field, *clause.upper, -1);
  const bool excludes_all = (clause.lower && !range.lower) || (clause.upper && !range.upper);
  return excludes_all || is_empty_range(range) ? nothing() : range;
}

std::optional<DateSpan> span_of(const Bound& bound) {
  return bound.number ? DateSpan{*bound.number, *bound.number} : parse_date(bound.text);
}

Filter date_range(const Filter& clause, const Field& field) {
  std::optional<double> lower;
  std::optional<double> upper;
  if (const auto span = clause.lower ? span_of(*clause.lower) : std::nullopt) {
    lower = clause.lower->inclusive ? std::ceil(span->first) : std::floor(span->last) + 1;
  }
  if (const auto span = clause.upper ? span_of(*clause.upper) : std::nullopt) {
    upper = clause.upper->inclusive ? std::floor(span->last) : std::ceil(span->first) - 1;
  }
  return closed_range(field, lower, upper);
}

Filter fitted_range(const Filter& range, FieldType type, const Field& field) {
  return type == FieldType::date ? date_range(range, field) : number_range(range, field);
}

// The least double that passes a test, where every greater one passes too. Positive doubles are in
// the order of their bits, so a bisection takes 64 steps.
template <class Test>
std::optional<double> least_passing(Test passes) {
  const auto number_at = [](std::int64_t place) {
    return place < 0 ? -std::bit_cast<double>(-place) : std::bit_cast<double>(place);
  };
  auto high = std::bit_cast<std::int64_t>(std::numeric_limits<double>::max());
  std::int64_t low = -high;
  if (!passes(number_at(high))) return {};
  while (low < high) {
    const std::int64_t middle = std::midpoint(low, high);
    if (passes(number_at(middle))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  // Servers need not read the tiny numbers that a conversion rounds to 0.
  const double least = number_at(high);
  if (std::isnormal(least)) return least;
  return least > 0 ? std::numeric_limits<double>::min() : 0;
}

// The outermost stored number whose converted value meets a bound of the network's. Dividing the
// bound by the scale would round, and put a value on the bound on the wrong side of it. `inward` is
// 1 for a lower bound and -1 for an upper. Nothing if no number meets it.
std::optional<Bound> stored_bound(const Bound& bound, double inward, const NodeField& target) {
  const double limit = parse_number(bound.text).value_or(0) * inward;
  const double direction = target.mapping->conversion.is_reversed() ? -inward : inward;
  const auto meets = [&](double stored) {
    const double converted = target.to_network(stored) * inward;
    return bound.inclusive ? converted >= limit : converted > limit;
  };
  const auto least = least_passing([&](double place) { return meets(place * direction); });
  if (!least) return {};
  const double outermost = *least * direction;
  const Field& field = *target.field;
  if (field.storage == Storage::float32 &&
      std::abs(outermost) < std::numeric_limits<float>::max()) {
    // A float stands for the decimal that was written, such as 0.7 and not 0.699999988.
    auto single = static_cast<float>(outermost);
    if (!meets(as_written(single, field))) {
      single = std::nextafter(single, static_cast<float>(direction) * HUGE_VALF);
    }
    return number_bound(as_written(single, field), true);
  }
  if (bound.inclusive || field.storage != Storage::unknown) return number_bound(outermost, true);
  // The node may round a bound to a float, which would take in the value that it must leave out.
  const double excluded = std::nextafter(outermost, -direction * HUGE_VAL);
  return number_bound(std::isnormal(excluded) ? excluded : 0, false);
}

Filter converted_range(const Filter& range, const NodeField& target) {
  Filter stored = leaf(Op::range, range.field);
  if (range.lower) stored.lower = stored_bound(*range.lower, 1, target);
  if (range.upper) stored.upper = stored_bound(*range.upper, -1, target);
  if ((range.lower && !stored.lower) || (range.upper && !stored.upper)) return nothing();
  if (target.mapping->conversion.is_reversed()) std::swap(stored.lower, stored.upper);
  return number_range(stored, *target.field);
}

// The parts of a stored range that lie between the spans.
Filter without_spans(Filter range, const std::vector<DateSpan>& spans, FieldType type,
                     const Field& field) {
  if (range.op != Op::range || spans.empty()) return range;
  std::vector<Filter> parts;
  for (const DateSpan& span : spans) {
    if (range.lower && span.last < range.lower->number) continue;
    if (range.upper && span.first > range.upper->number) break;
    Filter before = range;
    before.upper = number_bound(span.first, false);
    parts.push_back(fitted_range(before, type, field));
    range.lower = number_bound(span.last, false);
  }
  parts.push_back(fitted_range(range, type, field));
  return combine(Op::any_of, std::move(parts));
}

}  // namespace

const Bound* unreadable_bound(const Filter& range, FieldType type) {
  for (const auto* bound : {&range.lower, &range.upper}) {
    if (!*bound) continue;
    const bool is_readable = type == FieldType::date ? span_of(**bound).has_value()
                                                     : parse_number((*bound)->text).has_value();
    if (!is_readable) return &**bound;
  }
  return nullptr;
}

Filter in_range(const Filter& range, FieldType type, const NodeField& target) {
  Filter stored =
      target.converts() ? converted_range(range, target) : fitted_range(range, type, *target.field);
  return without_spans(std::move(stored), target.missing_spans(), type, *target.field);
}

Filter equal_to(const Strings& values, const NodeField& target) {
  const std::vector<DateSpan> codes = target.missing_spans();
  if (!target.converts() && codes.empty()) return stored_numbers(values, target);
  Strings exact;
  std::vector<Filter> choices;
  for (const std::string& value : values) {
    const Filter point{.op = Op::range, .lower = Bound{value}, .upper = Bound{value}};
    if (unreadable_bound(point, target.type)) continue;
    Filter stored = target.converts() ? converted_range(point, target)
                                      : fitted_range(point, target.type, *target.field);
    stored = without_spans(std::move(stored), codes, target.type, *target.field);
    const bool is_one_number = target.type == FieldType::number && stored.op == Op::range &&
                               stored.lower->text == stored.upper->text;
    if (is_one_number) {
      exact.push_back(stored.lower->text);
    } else {
      choices.push_back(std::move(stored));
    }
  }
  choices.push_back(stored_numbers(exact, target));
  return combine(Op::any_of, std::move(choices));
}

Filter stored_numbers(const Strings& values, const NodeField& target) {
  const Field& field = *target.field;
  const Extent extent = extent_of(field.storage);
  Strings kept;
  std::vector<Filter> choices;
  for (const std::string& value : values) {
    const auto number = parse_number(value);
    if (target.type == FieldType::date || (field.guessed && !number)) {
      if (const auto span = parse_date(value)) {
        choices.push_back(closed_range(field, span->first, span->last));
      }
      continue;
    }
    if (!number || (field.is_integral() && *number != std::floor(*number))) continue;
    const bool is_long = is_long_integer(value, *number);
    const double highest = field.storage == Storage::int64 && is_long ? 0x1p63 : extent.highest;
    if (*number < extent.lowest || *number > highest) continue;
    // Among keywords, "02" and "2" are different buckets.
    const std::string text = is_long ? value : format_number(*number);
    if (target.network.is_numeric() || text == value) kept.push_back(text);
  }
  if (!kept.empty()) choices.push_back(leaf(Op::terms, field.name, std::move(kept)));
  return combine(Op::any_of, std::move(choices));
}

Filter within_spans(const std::vector<DateSpan>& spans, const NodeField& target) {
  Strings numbers;
  std::vector<Filter> choices;
  for (const DateSpan& span : spans) {
    if (target.type == FieldType::date) {
      choices.push_back(closed_range(*target.field, span.first, span.last));
    } else {
      numbers.push_back(format_number(span.first));
    }
  }
  choices.push_back(stored_numbers(numbers, target));
  return combine(Op::any_of, std::move(choices));
}

Filter outside_spans(const std::vector<DateSpan>& spans, const NodeField& target) {
  return without_spans(leaf(Op::range, target.field->name), spans, target.type, *target.field);
}

}  // namespace crosstally
