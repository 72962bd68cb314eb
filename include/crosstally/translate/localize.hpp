#pragma once

#include "crosstally/filter/filter.hpp"
#include "crosstally/translate/vocabulary.hpp"

namespace crosstally {

// A request's filter as one node must read it: in its names, values and types, with clauses on
// fields that it lacks reduced to constants. Those fields are added to `lacking`.
// Fails with `invalid_request` when the fault is the caller's, otherwise with `unsupported`.
Result<Filter> localize(const Filter& filter, const Vocabulary& vocabulary, Strings& lacking);

// A node's fixed filter, which is written in its own names and values. It guards a tenant or hides
// withdrawn records, so a clause that the node cannot judge is a failure and never a constant.
Result<Filter> localize_fixed(const Filter& filter, const Vocabulary& vocabulary);

// One leaf, as a test of the record or of one nested child. Nothing when the node counts as lacking
// the field.
Result<std::optional<Filter>> localize_leaf(const Filter& clause, const NodeField& target);

// In the node's own terms: the records that store one of the field's codes for no value.
Filter holds_missing_code(const NodeField& target);

}  // namespace crosstally
