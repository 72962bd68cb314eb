#pragma once

#include "crosstally/base/json.hpp"
#include "crosstally/kinds/guppy/protocol.hpp"

namespace crosstally::guppy {

// Guppy's form of a filter. It is never `{}`, for which Guppy would put in a filter of its own.
Result<Json> write_filter(const Filter& filter, const Node& node);

// The records that match `whole`, without those that match `excess`, which are among them.
struct Difference {
  Json whole;
  Json excess;  // null if there are none
};

// Guppy can often find the records that fail a clause, where it cannot find those that meet it.
Result<Difference> write_difference(const Filter& filter, const Node& node);

// Adds the keywords on which the filter's written form is right only if the missing label is.
void collect_labelled_fields(const Filter& filter, const Node& node, Strings& fields);

}  // namespace crosstally::guppy
