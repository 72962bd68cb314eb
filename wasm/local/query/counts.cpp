// Terms, statistics and histograms. Each counts the rows by cell, then works on the distinct cells.
#include <cmath>

#include "crosstally/base/dates.hpp"
#include "crosstally/base/limits.hpp"
#include "crosstally/local/answer.hpp"

namespace crosstally::local {
namespace {

// Neumaier's sum, whose result hardly depends on the order in which values came.
class CarefulSum {
 public:
  void add(double term) {
    const double next = sum_ + term;
    lost_ += std::abs(sum_) >= std::abs(term) ? sum_ - next + term : term - next + sum_;
    sum_ = next;
  }
  double value() const { return sum_ + lost_; }

 private:
  double sum_ = 0;
  double lost_ = 0;
};

}  // namespace

Tally count_cells(const Column& column, std::span<const Row> rows) {
  Tally tally{std::vector<std::uint32_t>(column.end()),
              std::vector<Code>(std::min<std::size_t>(rows.size(), column.end()) + 1)};
  std::uint32_t* count = tally.counts.data();
  Code* next = tally.cells.data();
  column.with_cells([&](const auto& all) {
    const auto* cells = all.data();
    if (rows.size() < column.end()) {
      for (const Row row : rows) next += count[*next = cells[row]]++ == 0;
      return;
    }
#pragma unroll 4
    for (const Row row : rows) ++count[cells[row]];
    for (Code cell = 0; cell < column.end(); ++cell) next += count[*next = cell] > 0;
  });
  tally.cells.resize(next - tally.cells.data());
  std::erase(tally.cells, no_value);
  return tally;
}

Tally count_values(const Column& column, std::span<const Row> rows, bool with_repeats) {
  Tally tally = count_cells(column, rows);
  if (column.lists().empty()) return tally;
  std::vector<Code> values;
  std::vector<Code> last_cell(column.end());
  for (const Code cell : tally.cells) {
    const bool is_list = column.is_list(cell);
    const std::uint32_t records = is_list ? std::exchange(tally.counts[cell], 0) : 0;
    column.each_value(cell, [&](Code value) {
      const Code last = std::exchange(last_cell[value], cell);
      if (last == no_value) values.push_back(value);
      if (with_repeats || last != cell) tally.counts[value] += records;
    });
  }
  tally.cells = std::move(values);
  return tally;
}

void write_terms(FieldView view, const Column* ids, std::span<const Row> rows, Value probe,
                 JsonText& out) {
  const Column& column = view.column;
  auto [counts, values] = count_values(column, rows, false);
  out.name("missing").count(std::exchange(counts[no_value], 0));
  if (ids) {
    counts = count_entities_by_value(*ids, column, rows);
    std::erase_if(values, [&](Code value) { return counts[value] == 0; });
  }

  if (probe["only"].first()) {
    values.clear();
    for (const Value key : probe["only"]) values.push_back(find_key(view, key.text()));
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    std::erase_if(values, [&](Code value) { return counts[value] == 0; });
  }
  const Count limit = probe["limit"].count().value_or(0);
  if (limit > 0 && limit < values.size()) {
    const auto cut = values.begin() + static_cast<std::ptrdiff_t>(limit);
    std::ranges::nth_element(values, cut, [&](Code a, Code b) {
      return counts[a] != counts[b] ? counts[a] > counts[b] : column.text(a) < column.text(b);
    });
    out.name("unlistedAtMost").count(counts[*cut]);
    values.erase(cut, values.end());
  }

  out.name("buckets").open('[');
  for (const Code value : values) {
    out.raw("{\"key\":");
    if (view.field.is_numeric())
      out.string(column.key(value, view.field));
    else
      out.string(column.text(value));
    out.raw("\"count\":").count(counts[value]).close('}');
  }
  out.close(']');
}

Stats stats_of(const Column& column, std::span<const Row> rows) {
  const auto [counts, values] = count_values(column, rows, true);
  if (values.empty()) return {};
  Stats stats{.min = INFINITY, .max = -INFINITY};
  CarefulSum sum;
  for (const Code value : values) {
    const double number = column.number(value);
    stats.count += counts[value];
    stats.min = std::min(stats.min, number);
    stats.max = std::max(stats.max, number);
    sum.add(number * counts[value]);
  }
  stats.sum = sum.value();
  return stats;
}

void write_stats(const Stats& stats, JsonText& out) {
  out.name("count").count(stats.count).name("sum").number(stats.sum);
  if (stats.count == 0)
    out.name("min").raw("null").name("max").raw("null");
  else
    out.name("min").number(stats.min).name("max").number(stats.max);
}

MaybeProblem write_histogram(FieldView view, std::span<const Row> rows, Value probe,
                             JsonText& out) {
  Calendar unit = Calendar::none;
  for (const Calendar known : {Calendar::day, Calendar::month, Calendar::year}) {
    if (probe["calendar"].text() == calendar_name(known)) unit = known;
  }
  const double interval = probe["interval"].number().value_or(0);
  if (unit == Calendar::none && interval <= 0) {
    return Problem{reason::invalid_request,
                   "A histogram needs an interval above 0, or a calendar unit."};
  }

  struct Bin {
    std::size_t records = 0;
    Code last_cell = no_value;
  };
  ankerl::unordered_dense::map<double, Bin> bins;
  const auto [counts, cells] = count_cells(view.column, rows);
  for (const Code cell : cells) {
    view.column.each_value(cell, [&](Code value) {
      const double number = view.column.number(value);
      Bin& bin = bins[0.0 + (unit == Calendar::none ? std::floor(number / interval)
                                                    : calendar_index(number, unit))];
      if (std::exchange(bin.last_cell, cell) != cell) bin.records += counts[cell];
    });
    if (bins.size() > limits::reply_buckets) {
      return Problem{reason::too_large,
                     "The histogram has too many buckets. Use a wider interval."};
    }
  }
  out.name("buckets").open('[');
  for (const auto& [index, bin] : bins) {
    out.open('{').name("key").number(unit == Calendar::none ? index * interval
                                                            : calendar_start(index, unit));
    out.name("count").count(bin.records).close('}');
  }
  out.close(']');
  return {};
}

}  // namespace crosstally::local
