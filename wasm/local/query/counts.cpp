// Terms, statistics and histograms. Each counts the rows by cell, then works on the distinct cells.
#include <boost/unordered/unordered_flat_map.hpp>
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

// False if the column has no set for each cell, or if the rows are so few that they are quicker.
bool count_by_sets(const Column& column, const Selection& rows, std::uint32_t* count) {
  const std::uint64_t words = std::uint64_t{column.end()} * column.rows() / 64;
  if (words > 2 * rows.size()) return false;
  const std::span<const RowSet> holders = column.rows_by_cell();
  for (const RowSet& each : holders)
    *count++ = static_cast<std::uint32_t>(each.count_shared(rows.set()));
  return !holders.empty();
}

void count_by_rows(const Column& column, const Selection& rows, std::uint32_t* count) {
  column.with_cells([&](auto cells) {
    if (rows.size() == cells.size()) {
#pragma unroll 4
      for (const Code cell : cells) ++count[cell];
    } else {
#pragma unroll 4
      for (const Row row : rows) ++count[cells[row]];
    }
  });
}

}  // namespace

Tally count_cells(const Column& column, const Selection& rows) {
  Tally tally{std::vector<std::uint32_t>(column.end()),
              std::vector<Code>(std::min<std::size_t>(rows.size(), column.end()) + 1)};
  std::uint32_t* count = tally.counts.data();
  Code* next = tally.cells.data();
  if (rows.size() < column.end()) {
    column.with_cells([&](auto cells) {
      for (const Row row : rows) next += count[*next = cells[row]]++ == 0;
    });
  } else {
    if (!count_by_sets(column, rows, count)) count_by_rows(column, rows, count);
    for (Code cell = 0; cell < column.end(); ++cell) next += count[*next = cell] > 0;
  }
  tally.cells.resize(next - tally.cells.data());
  std::erase(tally.cells, no_value);
  return tally;
}

Tally count_values(const Column& column, const Selection& rows, bool with_repeats) {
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

void write_terms(FieldView view, const Column* ids, const Selection& rows, Value probe,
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

std::vector<CountedNumber> count_numbers(const Column& column, const Selection& rows) {
  const Tally tally = count_values(column, rows, true);
  std::vector<CountedNumber> numbers(tally.cells.size());
  std::ranges::transform(tally.cells, numbers.begin(), [&](Code value) {
    return CountedNumber{column.number(value), tally.counts[value]};
  });
  return numbers;
}

Stats stats_of(std::span<const CountedNumber> numbers) {
  if (numbers.empty()) return {};
  Stats stats{.min = INFINITY, .max = -INFINITY};
  CarefulSum sum;
  for (const auto& [number, count] : numbers) {
    stats.count += count;
    stats.min = std::min(stats.min, number);
    stats.max = std::max(stats.max, number);
    sum.add(number * count);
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

MaybeProblem write_histogram(FieldView view, const Selection& rows, Value probe, JsonText& out) {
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
  boost::unordered_flat_map<double, Bin> bins;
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
