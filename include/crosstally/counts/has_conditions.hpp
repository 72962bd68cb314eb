// Counts entities under `has` conditions without their ids, by inclusion and exclusion.
//
// A node can count the entities that have a record matching some filter. For "has A and has B"
// that gives count(A) + count(B) - count(A or B), and for "has A and not has B",
// count(A or B) - count(B). Every other combination is a sum of such counts too.
#pragma once

#include "crosstally/filter/filter.hpp"

namespace crosstally {

struct WeightedFilter {
  int weight;
  Filter filter;  // without `has`
};

// The filters inside the `has` clauses, each once.
std::vector<const Filter*> has_conditions(const Filter& filter);

// Filters whose entity counts, times their weights, add up to this filter's.
std::vector<WeightedFilter> expand_has(const Filter& filter);

// The filter where each record is one entity, so that `has` speaks of the record itself.
Filter without_has(const Filter& filter);

}  // namespace crosstally
