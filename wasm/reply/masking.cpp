#include "crosstally/reply/masking.hpp"

#include "crosstally/reply/document.hpp"

namespace crosstally {

Bounds Masking::bounds_of(Count shown) const {
  // A count that lies midway may have been rounded either way.
  const Count down = rounds_up ? round_to - 1 : round_to / 2;
  const Count up = rounds_up ? 0 : round_to / 2;
  const Bounds rounded{shown - std::min(shown, down), sum_of(shown, up)};
  if (shown == 0 && hides_any && below == 0) return Bounds::at_least(0);
  if (shown == 0 || shown == shown_as || rounded.most < below) {
    return {0, std::max({rounded.most, below - std::min<Count>(below, 1), hidden_at_most})};
  }
  return {std::max(rounded.least, below), rounded.most};
}

Bounds Masking::conceal(Bounds count) const {
  if (count.least >= std::max<Count>(below, hides_any && below == 0 ? Bounds::unbounded : 0)) {
    return count;
  }
  return {0, std::max(count.most, bounds_of(0).most)};
}

bool Masking::note_mask(std::string_view text) {
  if (text == "-1") return hides_any = true;
  if (!text.starts_with('<')) return false;
  const bool includes_limit = text.starts_with("<=");
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("<= ")));
  const auto limit = parse_count(text);
  if (!limit) return false;
  below = std::max(below, *limit + (includes_limit ? 1 : 0));
  return true;
}

void Masking::add(const Masking& other) {
  below = std::max(below, other.below);
  shown_as = std::max(shown_as, other.shown_as);
  hides_any |= other.hides_any;
  hidden_at_most = std::max(hidden_at_most, other.hidden_at_most);
  if (other.round_to <= round_to) return;
  round_to = other.round_to;
  rounds_up = other.rounds_up;
}

}  // namespace crosstally
