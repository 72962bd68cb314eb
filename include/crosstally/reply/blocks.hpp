#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

// Keys are short, so they are read in blocks, into their list's padding if need be.
namespace crosstally {

template <class Plain>
Plain load(const char* bytes) {
  Plain value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Sixteen bytes, little-endian.
struct Block {
  std::uint64_t low;
  std::uint64_t high;
};

inline Block load_block(const char* bytes) {
  return {load<std::uint64_t>(bytes), load<std::uint64_t>(bytes + 8)};
}

// The first `size` bytes, at most sixteen, then zeros. A branch on the size would be mispredicted.
inline Block load_partial_block(const char* bytes, std::size_t size) {
  static constexpr std::array<std::uint64_t, 4> ones_then_zeros = {UINT64_MAX, UINT64_MAX, 0, 0};
  const Block mask = load_block(reinterpret_cast<const char*>(ones_then_zeros.data()) + 16 - size);
  const Block block = load_block(bytes);
  return {block.low & mask.low, block.high & mask.high};
}

// Calls `visit(offset, load)` for each block of a key of this size; `load(key)` reads that block.
template <class Visit>
void for_each_block(std::size_t size, Visit visit) {
  std::size_t offset = 0;
  for (; size - offset > sizeof(Block); offset += sizeof(Block)) {
    visit(offset, [&](std::string_view key) { return load_block(key.data() + offset); });
  }
  visit(offset, [&](std::string_view key) {
    return load_partial_block(key.data() + offset, size - offset);
  });
}

// The eight bytes of `key` from `offset`, with zeros past its end.
inline std::uint64_t word_at(std::string_view key, std::size_t offset) {
  offset = std::min(offset, key.size());
  return load_partial_block(key.data() + offset, std::min(key.size() - offset, sizeof(Block))).low;
}

}  // namespace crosstally
