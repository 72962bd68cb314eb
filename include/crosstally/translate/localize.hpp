#pragma once

#include "crosstally/filter/filter.hpp"
#include "crosstally/translate/vocabulary.hpp"

namespace crosstally {

// A request's filter as one node must read it: in its names, values and types, with clauses on
// fields that it lacks reduced to constants. Those fields are added to `lacking`.
// Fails with `invalid_request` when the fault is the caller's, otherwise with `unsupported`.
Result<Filter> localize(const Filter& filter, const Vocabulary& vocabulary, Strings& lacking);

// The same for one leaf. Nothing when the node counts as lacking the field.
Result<std::optional<Filter>> localize_leaf(const Filter& clause, const NodeField& target);

// Whether a value meets a terms, pattern, glob or range leaf, compared as text.
bool accepts_text(const Filter& clause, std::string_view value);

}  // namespace crosstally
