#include "crosstally/merge/packed_buckets.hpp"

#include <bit>

#include "crosstally/reply/blocks.hpp"

namespace crosstally {

namespace {

constexpr std::uint64_t top_bits = 0x8080808080808080;

// Bytes less UTF-16 units. A continuation byte (10......) is no unit; a lead of four (1111....) is
// two.
int surplus(std::uint64_t word) {
  return std::popcount(word & ~(word << 1) & top_bits) -
         std::popcount(word & word << 1 & word << 2 & word << 3 & top_bits);
}

}  // namespace

void PackedBuckets::reserve(std::size_t buckets, std::size_t key_bytes) {
  if (const std::size_t room = used_ + key_bytes + sizeof(Block); room > room_) {
    room_ = std::max(room, room_ + room_ / 2);
    auto larger = std::make_unique_for_overwrite<char[]>(room_);
    std::copy_n(text_.get(), used_, larger.get());
    text_ = std::move(larger);
  }
  const std::size_t needed = numbers_.size() + 2 * buckets;
  if (needed > numbers_.capacity()) numbers_.reserve(std::max(needed, numbers_.size() * 3 / 2));
}

void PackedBuckets::add(const Bucket& bucket) {
  const std::string_view key = bucket.key;
  units_ += key.size();
  for_each_block(key.size(), [&](std::size_t offset, auto load) {
    const Block block = load(key);
    std::memcpy(text_.get() + used_ + offset, &block, sizeof block);
    if (((block.low | block.high) & top_bits) != 0)
      units_ -= surplus(block.low) + surplus(block.high);
  });
  used_ += key.size();
  numbers_.push_back(static_cast<double>(units_));
  numbers_.push_back(static_cast<double>(bucket.count));
}

}  // namespace crosstally
