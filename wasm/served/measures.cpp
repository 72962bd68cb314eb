#include "crosstally/served/measures.hpp"

#include <cmath>

#include "crosstally/local/answer.hpp"

namespace crosstally::served {
namespace {

void write_bucket(std::string_view key, Count count, JsonText& out) {
  out.open('{').name("key").string(key).name("doc_count").count(count).close('}');
}

}  // namespace

void write_values(const Measured& measured, JsonText& out) {
  const auto& [field, column] = measured.view;
  const std::vector<Count> counts =
      measured.disclosure.show_groups(column, measured.rows, column.end(), std::identity());
  std::vector<Code> shown;
  for (Code value = 1; value < column.end(); ++value) {
    if (counts[value] > 0) shown.push_back(value);
  }
  std::ranges::sort(shown, [&](Code a, Code b) {
    if (counts[a] != counts[b]) return counts[a] > counts[b];
    return field.is_numeric() ? column.number(a) < column.number(b)
                              : column.text(a) < column.text(b);
  });
  out.name("missing").count(counts[0]).name("buckets").open('[');
  for (const Code value : shown) write_bucket(column.key(value, field), counts[value], out);
  out.close(']');
}

void write_distinct(const Measured& measured, JsonText& out) {
  const Column& column = measured.view.column;
  const Selection rows = rows_with_value(column, measured.rows);
  const Disclosure& disclosure = measured.disclosure;
  out.name("count").count(
      disclosure.show(count_entities(column, rows), disclosure.people_in(rows)));
}

void write_number_stats(const Measured& measured, JsonText& out) {
  const Column& column = measured.view.column;
  const Disclosure& disclosure = measured.disclosure;
  Stats stats = stats_of(count_numbers(column, measured.rows));
  if (disclosure.thresholds().masks()) {
    const Count people = disclosure.people_in(rows_with_value(column, measured.rows));
    stats = coarse_stats(stats, measured.span, disclosure.show(stats.count, people),
                         disclosure.show(people, people));
  }
  local::write_stats(stats, out);
}

MaybeProblem write_intervals(const Measured& measured, double interval, JsonText& out) {
  const double farthest = std::max(std::abs(measured.span.low), std::abs(measured.span.high));
  if (interval <= 0 || !std::isfinite(farthest / interval)) {
    return Problem{reason::invalid_request, "A histogram's interval must be above 0."};
  }
  const Column& column = measured.view.column;
  std::map<double, Code> groups;  // by the number of the interval
  std::vector<Code> group_of(column.end());
  column.each_distinct([&](Code value) {
    const double number = 0.0 + std::floor(column.number(value) / interval);
    const auto next = static_cast<Code>(groups.size() + 1);
    group_of[value] = groups.try_emplace(number, next).first->second;
  });
  const std::vector<Count> counts = measured.disclosure.show_groups(
      column, measured.rows, groups.size() + 1, [&](Code value) { return group_of[value]; });
  out.name("buckets").open('[');
  for (const auto& [number, group] : groups) {
    if (counts[group] > 0) write_bucket(format_number(number * interval), counts[group], out);
  }
  out.close(']');
  return {};
}

void write_ranges(const Measured& measured, Value ranges, JsonText& out) {
  const Column& column = measured.view.column;
  out.name("counts").open('[');
  for (const Value range : ranges) {
    const double from = range["from"].number().value_or(-HUGE_VAL);
    const double to = range["to"].number().value_or(HUGE_VAL);
    constexpr Code inside = 1;
    constexpr Code outside = 2;
    const auto group_of = [&](Code value) {
      const double number = column.number(value);
      return number >= from && number < to ? inside : outside;
    };
    out.count(
        measured.disclosure.show_groups(column, measured.rows, outside + 1, group_of)[inside]);
  }
  out.close(']');
}

}  // namespace crosstally::served
