// Terms, statistics and histograms. Each counts the rows by cell, then works on the distinct cells.
#include <cmath>

#include "crosstally/base/dates.hpp"
#include "crosstally/base/limits.hpp"
#include "crosstally/local/answer.hpp"

namespace crosstally::local {
namespace {

using Tally = std::vector<std::uint32_t>;

Tally count_cells(const Column& column, std::span<const Row> rows) {
  Tally counts(column.end());
  column.with_cells([&, count = counts.data()](const auto& all) {
    const auto* cells = all.data();
#pragma unroll 4
    for (const Row row : rows) ++count[cells[row]];
  });
  return counts;
}

// A record counts once for a value, however often its list repeats it.
Tally count_records(const Column& column, std::span<const Row> rows) {
  Tally counts = count_cells(column, rows);
  std::vector<Code> last_list(column.lists().empty() ? 0 : column.end());
  for (const Code list : column.lists()) {
    const std::uint32_t records = std::exchange(counts[list], 0);
    if (records == 0) continue;
    column.each_value(list, [&](Code value) {
      if (std::exchange(last_list[value], list) != list) counts[value] += records;
    });
  }
  return counts;
}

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

void write_terms(FieldView view, std::span<const Row> rows, Value probe, JsonText& out) {
  const Column& column = view.column;
  Tally counts = count_records(column, rows);
  out.name("missing").count(std::exchange(counts[no_value], 0));

  std::vector<Code> values;
  if (probe["only"].first()) {
    for (const Value key : probe["only"]) values.push_back(find_key(view, key.text()));
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    std::erase_if(values, [&](Code value) { return counts[value] == 0; });
  } else {
    for (Code value = 1; value < column.end(); ++value) {
      if (counts[value] > 0) values.push_back(value);
    }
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

void write_stats(FieldView view, std::span<const Row> rows, JsonText& out) {
  const Column& column = view.column;
  Tally counts = count_cells(column, rows);
  for (const Code list : column.lists()) {
    const std::uint32_t records = std::exchange(counts[list], 0);
    if (records > 0) column.each_value(list, [&](Code value) { counts[value] += records; });
  }
  double count = 0;
  double min = INFINITY;
  double max = -INFINITY;
  CarefulSum sum;
  for (Code value = 1; value < column.end(); ++value) {
    if (counts[value] == 0) continue;
    const double number = column.number(value);
    count += counts[value];
    min = std::min(min, number);
    max = std::max(max, number);
    sum.add(number * counts[value]);
  }
  out.name("count").number(count).name("sum").number(sum.value());
  if (count == 0)
    out.name("min").raw("null").name("max").raw("null");
  else
    out.name("min").number(min).name("max").number(max);
}

Check write_histogram(FieldView view, std::span<const Row> rows, Value probe, JsonText& out) {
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
  const Tally counts = count_cells(view.column, rows);
  for (Code cell = 1; cell < view.column.end(); ++cell) {
    if (counts[cell] == 0) continue;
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
