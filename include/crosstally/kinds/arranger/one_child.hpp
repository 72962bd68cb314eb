// The proof that few records or none have two children on the path of an entity's id. It asks for
// no values.
#pragma once

#include "crosstally/kinds/arranger/query.hpp"

namespace crosstally::arranger {

inline constexpr std::size_t one_child_aliases = 3;

void add_one_child_proof(const Field& id, const Schema& schema, Query& query);

// At least the number of children that share a record with another. Where those may be many, the
// failure moves on to the next way of proving it, or to none.
Decoded<Count> read_one_child_proof(const Field& id, const Schema& schema, const Results& results);

}  // namespace crosstally::arranger
