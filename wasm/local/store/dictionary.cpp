#include "crosstally/local/dictionary.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

namespace crosstally::local {
namespace {

// Shorter texts first, so that 9 comes before 10.
bool comes_before(std::string_view left, std::string_view right) {
  return left.size() != right.size() ? left.size() < right.size() : left < right;
}

// A small table is kept sparse: that takes little memory, and most searches end at their first
// slot.
std::size_t slots_for(std::size_t codes) {
  return std::max(std::min<std::size_t>(16 * codes, 4'096), codes / 5 * 8);
}

}  // namespace

Code Dictionary::append(std::string_view text) {
  bytes_.insert(bytes_.end(), text.begin(), text.end());
  starts_.push_back(static_cast<std::uint32_t>(bytes_.size()));
  return end() - 1;
}

Code Dictionary::find_in_order(std::string_view text) const {
  if (comes_before((*this)[end() - 1], text)) return no_value;
  const auto codes = std::views::iota(Code{1}, end());
  const auto found = std::ranges::partition_point(
      codes, [&](Code code) { return comes_before((*this)[code], text); });
  return found != codes.end() && (*this)[*found] == text ? *found : no_value;
}

Code Dictionary::intern_in_order(std::string_view text) {
  if (end() == 1 || comes_before((*this)[end() - 1], text)) return append(text);
  build_slots();
  return intern(text);
}

Code Dictionary::insert(std::string_view text, std::uint32_t hash, std::size_t slot) {
  const Code added = append(text);
  slots_[slot] = (hash & ~code_mask()) | added;
  if (slots_.size() < slots_for(added)) build_slots();
  return added;
}

void Dictionary::build_slots() {
  // The table is built from the texts, so the old one can go first.
  slots_ = std::vector<std::uint32_t>();
  slots_.resize(std::bit_ceil(slots_for(end()) + 1));
  const std::uint32_t mask = code_mask();
  for (Code code = 1; code < end(); ++code) {
    const std::uint32_t hash = short_hash((*this)[code]);
    std::uint32_t free = hash & mask;
    while (slots_[free] != 0) free = (free + 1) & mask;
    slots_[free] = (hash & ~mask) | code;
  }
}

}  // namespace crosstally::local
