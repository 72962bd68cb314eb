#include "crosstally/kinds/guppy/tiers.hpp"

namespace crosstally::guppy {
namespace {

// A write between two searches can make a part larger than its whole.
Count less(Count from, Count by) { return from - std::min(from, by); }

}  // namespace

Proven prove(const Shown& whole, const Shown& excess, Count limit) {
  const Count readable = less(whole.readable, excess.readable);
  if (!whole.all) return {readable, limit > 0 ? limit - 1 : Bounds::unbounded, readable};
  const Count whole_rest = less(*whole.all, whole.readable);
  if (!excess.all) return {readable, whole_rest, readable};

  const Count excess_rest = less(*excess.all, excess.readable);
  const Count rest = less(whole_rest, excess_rest);
  // The node showed `excess_rest`, so its limit is no higher than that.
  const Count lowest_shown = limit > 0 ? limit : excess_rest;
  if (excess_rest > 0 && rest > 0 && rest < lowest_shown) {
    return {readable, lowest_shown - 1, readable};
  }
  return {sum_of(readable, rest), 0, readable};
}

}  // namespace crosstally::guppy
