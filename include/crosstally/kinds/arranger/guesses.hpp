// What discovery and declared fields leave open is guessed, and learnt from the node's refusals.
#pragma once

#include "crosstally/kinds/kind.hpp"

namespace crosstally::arranger {

using Amendment = std::function<void(Schema&)>;

// The failure that makes the engine amend the node's schema and ask again.
Failure ask_again_with(Amendment amendment);

// The schema with a parent taken for nested wherever these probes would count wrongly if it were
// and we did not say so. Nothing when there is no such parent.
std::optional<Schema> presume_nesting(std::span<const Probe> probes, const Schema& schema);

// How to correct the guess that the node's message refutes. Empty for other messages.
Amendment correct_guess(std::string_view message, std::span<const Probe> probes,
                        const Schema& schema);

// Makes a field one that the node lacks for clauses and facets.
void set_aside(Field& field);

// The text from `before` up to `after`, or nothing.
std::string_view between(std::string_view text, std::string_view before, std::string_view after);

}  // namespace crosstally::arranger
