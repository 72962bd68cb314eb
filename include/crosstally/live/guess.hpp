// A query's first calls, written for the fields that a node is likely to have, so that they can be
// sent beside its discovery. Nothing is read from a reply to one unless the plan for the node's
// real fields comes to the very same request.
#pragma once

#include "crosstally/job/source.hpp"

namespace crosstally {

// `request` is the JSON of a valid query, and `room` the node's share of `limits::planned_bytes`.
// None where a guess might ask for something that the node's settings keep back.
std::vector<Call> guess_first_calls(std::string_view request, const Config& config,
                                    std::size_t node, std::size_t room, NodeMemory* memory);

}  // namespace crosstally
