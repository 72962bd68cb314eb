#include "crosstally/counts/expected_range.hpp"

#include <cmath>

namespace crosstally {
namespace {

std::optional<Stats> dictionary_range(const DictionaryEntry* entry) {
  if (!entry || !entry->description.contains("range")) return {};
  // The dictionary has checked both ends.
  const auto number_of = [&](const Json& end) -> double {
    if (end.is_number()) return end.get<double>();
    const auto& text = end.get_ref<const std::string&>();
    if (entry->type == FieldType::number) return parse_number(text).value_or(0);
    return parse_date(text).value_or(DateSpan{}).first;
  };
  const Json& ends = entry->description["range"];
  return Stats{.count = 1, .min = number_of(ends[0]), .max = number_of(ends[1])};
}

}  // namespace

std::optional<ExpectedRange> ExpectedRange::find(const NodeMemory& memory, std::string_view name,
                                                 const NodeField& field) {
  if (const auto known = memory.numbers.find(name); known != memory.numbers.end()) {
    return ExpectedRange(known->second);
  }
  if (const auto range = dictionary_range(field.entry)) return ExpectedRange({.range = *range});
  return {};
}

void ExpectedRange::keep(NodeMemory& memory, const std::string& name) const {
  memory.numbers.try_emplace(name, known_);
}

void ExpectedRange::learn(NodeMemory& memory, const std::string& name, const Stats& stats,
                          bool has_lists, const Interval& automatic) {
  NodeMemory::Numbers& known = memory.numbers[name];
  if (known.range.count == 0 || !ExpectedRange(known).holds(stats)) known.range += stats;
  known.has_lists |= has_lists;
  const Interval usual = ExpectedRange(known).usual_interval();
  if (std::pair(automatic.calendar, automatic.width) > std::pair(usual.calendar, usual.width)) {
    known.width = automatic.width;
    known.calendar = automatic.calendar;
  }
}

// Whole where the range is, as a date has no fractions.
double ExpectedRange::margin() const {
  const double span = values().max - values().min;
  return span < 1 ? span / 2 : std::floor(span / 2);
}

double ExpectedRange::low() const { return values().min - margin(); }
double ExpectedRange::high() const { return values().max + margin(); }

Filter ExpectedRange::without_outliers(std::string_view name) const {
  if (!std::isfinite(low()) || !std::isfinite(high())) return nothing();
  Filter below = leaf(Op::range, name);
  below.upper = number_bound(low(), false);
  Filter above = leaf(Op::range, name);
  above.lower = number_bound(high(), false);
  return both(negate(std::move(below)), negate(std::move(above)));
}

}  // namespace crosstally
