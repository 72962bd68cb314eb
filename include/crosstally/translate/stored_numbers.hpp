// Clauses on the numbers and dates of one node. Each is fitted to the type that the node stores,
// converted from the network's unit, and kept clear of the codes for no value.
#pragma once

#include "crosstally/filter/filter.hpp"
#include "crosstally/translate/node_field.hpp"

namespace crosstally {

// The bound that cannot be read as a number or as a date, if any.
const Bound* unreadable_bound(const Filter& range, FieldType type);

// The records with a value in a range of the network's. Its bounds are readable as `type`.
Filter in_range(const Filter& range, FieldType type, const NodeField& target);
// Those with one of the network's numbers or dates.
Filter equal_to(const Strings& values, const NodeField& target);

// These take stored values, and leave the codes in.
Filter stored_numbers(const Strings& values, const NodeField& target);
Filter within_spans(const std::vector<DateSpan>& spans, const NodeField& target);
// `spans` are in ascending order, and there is at least one.
Filter outside_spans(const std::vector<DateSpan>& spans, const NodeField& target);

}  // namespace crosstally
