#pragma once

#include "crosstally/reply/bounds.hpp"

namespace crosstally {

// How a node protects small counts. The default protects none.
struct Masking {
  Count below = 0;  // a smaller count is left out, or shown as 0 or as `shown_as`
  Count shown_as = 0;
  Count round_to = 1;
  bool rounds_up = false;
  // It hides some counts, and has not said up to what size.
  bool hides_any = false;
  // Where `below` is about people, a hidden count of their records may be as high as this.
  Count hidden_at_most = 0;

  explicit operator bool() const { return below > 1 || round_to > 1 || hides_any; }

  // The true counts that the node may show as this. A value that it leaves out is shown as 0.
  Bounds bounds_of(Count shown) const;
  // For a count that is worked out from others: no narrower than the node would have shown it.
  Bounds conceal(Bounds count) const;

  // Takes note of a count that is plainly masked: -1, or text such as "<5". False for other text.
  bool note_mask(std::string_view text);
  // Adds another account of the same node's rules. Where they differ, the vaguer holds.
  void add(const Masking& other);
};

}  // namespace crosstally
