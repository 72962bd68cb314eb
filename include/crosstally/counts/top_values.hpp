// The true top values, from the heads of the nodes' lists.
//
// The n-th highest sum of known counts is a threshold that the true n-th count reaches. If a value
// that no node listed cannot reach it, only listed values can be in the top. Those that might are
// looked up on each node where their count is not certain. Otherwise the heads must widen.
#pragma once

#include "crosstally/counts/merged_values.hpp"

namespace crosstally {

// Whether the first `top` of the merged values are the commonest, with exact counts.
bool is_top_proven(const MergedValues& merged, std::size_t top);

// Asks what may prove that. Where nothing can, it asks for the counts of the best values.
void ask_to_prove_top(std::span<ValueCounter* const> nodes, const MergedValues& merged,
                      std::size_t top);

}  // namespace crosstally
