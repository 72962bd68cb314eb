#pragma once

#include "crosstally/reply/bounds.hpp"

// On the `regular` tier, Guppy counts the records that the user may not read too. It shows -1 for a
// count that holds some of those, but fewer than its limit.
namespace crosstally::guppy {

// One count, as the node showed it for all records and for the readable ones.
struct Shown {
  std::optional<Count> all = 0;  // nothing for -1
  Count readable = 0;
};

struct Proven {
  Count count = 0;
  Count hidden = 0;  // the most that `count` leaves out
  Count readable = 0;
};

// What is proven of `whole` less `excess`. It shows no unreadable part that the node would hide.
// `limit` is 0 if it is not known.
Proven prove(const Shown& whole, const Shown& excess, Count limit);

}  // namespace crosstally::guppy
