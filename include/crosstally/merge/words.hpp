#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

// Keys are short, so they are read eight bytes at a time, into their list's padding if need be.
namespace crosstally {

// The bytes of `key` from `offset`, little-endian, with zeros past its end.
inline std::uint64_t word_at(std::string_view key, std::size_t offset) {
  if (offset >= key.size()) return 0;
  std::uint64_t word = 0;
  std::memcpy(&word, key.data() + offset, sizeof word);
  const std::size_t left = key.size() - offset;
  return left >= sizeof word ? word : word & ((std::uint64_t{1} << (8 * left)) - 1);
}

}  // namespace crosstally
