#pragma once

#include "crosstally/local/text_search.hpp"
#include "crosstally/plan/probe.hpp"

// Answers the probes of web/types/plan.ts.
namespace crosstally::local {

// Each writes the members of one answer, about `rows`.
// With `ids`, terms count the entities that those tell apart.
void write_terms(FieldView view, const Column* ids, const Selection& rows, Value probe,
                 JsonText& out);
void write_stats(const Stats& stats, JsonText& out);
MaybeProblem write_histogram(FieldView view, const Selection& rows, Value probe, JsonText& out);
MaybeProblem write_hits(Index& index, const Selection& rows, const TextSearch* search, Value probe,
                        JsonText& out);

// How many of some rows hold each cell. `cells` lists those that any does, as a column of lists
// or identifiers has far more than a filter leaves.
struct Tally {
  std::vector<std::uint32_t> counts;
  std::vector<Code> cells;
};

Tally count_cells(const Column& column, const Selection& rows);
// The same by value, with each list's rows added to its values. Unless `with_repeats`, a row counts
// once for a value, however often its list repeats it.
Tally count_values(const Column& column, const Selection& rows, bool with_repeats);

// A distinct number, and how often some rows hold it.
struct CountedNumber {
  double number;
  std::uint32_t count;
};

std::vector<CountedNumber> count_numbers(const Column& column, const Selection& rows);
Stats stats_of(std::span<const CountedNumber> numbers);
// Writes the values on either side of each percentile, with their places in order. Reorders
// `numbers`, which hold `count` values in all.
void write_ranked(std::span<CountedNumber> numbers, Count count, Value percents, JsonText& out);

std::size_t count_entities(const Column& ids, const Selection& rows);
// By the code of each of the column's values.
std::vector<std::uint32_t> count_entities_by_value(const Column& ids, const Column& column,
                                                   const Selection& rows);

// The code of a value given as a bucket key, or `no_value`.
Code find_key(FieldView view, std::string_view key);

}  // namespace crosstally::local
