#pragma once

#include <functional>

#include "crosstally/filter/filter.hpp"

namespace crosstally {

// Gives what takes a clause's place, or nothing to keep it. `is_negated` says whether the clause
// stands under an odd number of negations.
using Substitution = std::function<std::optional<Filter>(const Filter& clause, bool is_negated)>;

// A request's filter with some clauses replaced, and the constants folded.
Filter substitute(const Filter& filter, const Substitution& substitution);

// The filter with each chosen clause settled so that the whole is likeliest to hold, or to fail.
Filter settle(const Filter& filter, const std::function<bool(const Filter&)>& is_chosen,
              bool to_hold);

bool has_clause(const Filter& filter, const std::function<bool(const Filter&)>& is_chosen);

}  // namespace crosstally
