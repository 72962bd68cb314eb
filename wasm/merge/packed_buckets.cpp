#include "crosstally/merge/packed_buckets.hpp"

#include <bit>

#include "crosstally/merge/words.hpp"

namespace crosstally {

void PackedBuckets::reserve(std::size_t buckets, std::size_t key_bytes) {
  text_.resize(used_ + key_bytes + sizeof(std::uint64_t));
  const std::size_t needed = numbers_.size() + 2 * buckets;
  if (needed > numbers_.capacity()) numbers_.reserve(std::max(needed, numbers_.size() * 3 / 2));
}

void PackedBuckets::add(const Bucket& bucket) {
  constexpr std::uint64_t top_bits = 0x8080808080808080;
  const std::string_view key = bucket.key;
  if (used_ + key.size() + sizeof top_bits > text_.size()) reserve(1, key.size());
  units_ += key.size();
  for (std::size_t offset = 0; offset < key.size(); offset += sizeof top_bits) {
    const std::uint64_t word = word_at(key, offset);
    std::memcpy(text_.data() + used_ + offset, &word, sizeof word);
    // A continuation byte (10......) adds no unit; a four-byte lead (1111....) adds two.
    units_ -= std::popcount(word & ~(word << 1) & top_bits);
    units_ += std::popcount(word & word << 1 & word << 2 & word << 3 & top_bits);
  }
  used_ += key.size();
  numbers_.push_back(static_cast<double>(units_));
  numbers_.push_back(static_cast<double>(bucket.count));
}

}  // namespace crosstally
