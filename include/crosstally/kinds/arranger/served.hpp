// What a node says of itself in a reply's `extensions`: how it masks, and whether it is one of
// `crosstally serve`. Such a node has none of Arranger's quirks, so it needs no checks, and takes
// the engine's filters as they are.
#pragma once

#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/kind.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally::arranger {

inline bool is_served(const Schema& schema) { return notes_of(schema).version == Version::served; }
inline bool says_served(Value body) { return body["extensions"]["crosstally"].is_object(); }
void mark_served(Schema& schema);

Json served_sqon(const Filter& filter);

// From `extensions.masking`, which has the form of the setting.
Decoded<Masking> read_announced_masking(Value body);

// Widens an answer by what a served node says of its people and lists.
MaybeFailure apply_served_facts(const Probe& probe, Value body, Answer& answer);

}  // namespace crosstally::arranger
