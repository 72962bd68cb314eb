#pragma once

#include "crosstally/kinds/kind.hpp"
#include "crosstally/plan/hits.hpp"

// What all kinds share in writing a request.
namespace crosstally {

// Gives each hits probe a call of its own, still without URL and body, and returns the others.
std::vector<std::size_t> separate_hits(std::span<const Probe> probes, std::vector<Call>& calls);

// The fields in which a filter looks for text.
void collect_text_fields(const Filter& filter, Strings& fields);

// Refuses a sort by analysed text, whose order would be that of its words.
MaybeProblem check_sortable(const HitsSpec& spec);

// The first millisecond past a range of dates, if it ends. A node may store finer times, which a
// bound on the range's own last millisecond would leave out.
std::optional<double> end_of_dates(const Filter& range);

// A glob as a regular expression of Go, or of Lucene without its optional operators. `any` is how
// that syntax spells any character, line breaks included.
std::string glob_as_regexp(std::string_view glob, bool ignores_case, std::string_view any);

}  // namespace crosstally
