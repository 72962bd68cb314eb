#pragma once

#include "crosstally/local/text_search.hpp"
#include "crosstally/plan/probe.hpp"

// Answers the probes of web/types/plan.ts.
namespace crosstally::local {

// A probe may name an earlier one in `like`, in place of its filter and text. Gives `{ answers }`.
Result<std::string> answer_plan(Index& index, std::string_view plan_json);

// Each writes the members of one answer, about `rows`.
// With `ids`, terms count the entities that those tell apart.
void write_terms(FieldView view, const Column* ids, std::span<const Row> rows, Value probe,
                 JsonText& out);
void write_stats(const Stats& stats, JsonText& out);
MaybeProblem write_histogram(FieldView view, std::span<const Row> rows, Value probe, JsonText& out);
MaybeProblem write_hits(Index& index, std::span<const Row> rows, const TextSearch* search,
                        Value probe, JsonText& out);

// How many of some rows hold each cell. `cells` lists those that any does, as a column of lists
// or identifiers has far more than a filter leaves.
struct Tally {
  std::vector<std::uint32_t> counts;
  std::vector<Code> cells;
};

Tally count_cells(const Column& column, std::span<const Row> rows);
// The same by value, with each list's rows added to its values. Unless `with_repeats`, a row counts
// once for a value, however often its list repeats it.
Tally count_values(const Column& column, std::span<const Row> rows, bool with_repeats);
Stats stats_of(const Column& column, std::span<const Row> rows);

std::size_t count_entities(const Column& ids, std::span<const Row> rows);
// By the code of each of the column's values.
std::vector<std::uint32_t> count_entities_by_value(const Column& ids, const Column& column,
                                                   std::span<const Row> rows);

// The code of a value given as a bucket key, or `no_value`.
Code find_key(FieldView view, std::string_view key);

}  // namespace crosstally::local
