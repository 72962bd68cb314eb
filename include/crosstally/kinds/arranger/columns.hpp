// The fields of a hit: how to select them, and which of them a node fails to give in full.
#pragma once

#include "crosstally/kinds/arranger/query.hpp"
#include "crosstally/plan/hits.hpp"

namespace crosstally::arranger {

// The engine's extreme integers cannot pass through Arranger, but it narrows this to them.
inline constexpr double beyond_integers = 1e30;

// What to write inside `node` for a field. Empty if that is deeper than the node allows.
std::string select_column(const Field& field, const Schema& schema);

// The dotted name under which a reply holds the field.
std::string column_name(const Field& field);

// Later versions give only the first value of a list that is not marked `isArray`, and do not say
// so. This adds a search for the lowest and highest value in each column of the page's hits.
// `arguments` and `order` are those of the search for the hits themselves.
void add_list_check(const HitsSpec& spec, const Schema& schema, std::string_view arguments,
                    Json order, Query& query);

// Why some column of these hits is absent or cut short, if one is.
MaybeProblem find_lost_column(const Hits& hits, const HitsSpec& spec, const Schema& schema,
                              const Results& results);

Problem unreadable_lists(std::string_view field);

}  // namespace crosstally::arranger
