#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace crosstally::local {

using Code = std::uint32_t;
using Row = std::uint32_t;
inline constexpr Code no_value = 0;

template <class Word>
Word load_bytes(const void* at) {
  Word word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// All the bytes of a text of at most eight, in one word.
inline std::uint64_t short_word(std::string_view text) {
  const char* at = text.data();
  const std::size_t size = text.size();
  if (size >= 4) {
    return load_bytes<std::uint32_t>(at) | std::uint64_t{load_bytes<std::uint32_t>(at + size - 4)}
                                               << 32;
  }
  if (size == 0) return 0;
  const auto byte = [&](std::size_t i) { return std::uint64_t{load_bytes<std::uint8_t>(at + i)}; };
  return byte(0) | byte(size / 2) << 8 | byte(size - 1) << 16;
}

// Word by word: memcmp is a byte loop behind a call in WebAssembly.
inline bool same_bytes(std::string_view left, std::string_view right) {
  const std::size_t size = left.size();
  if (size != right.size()) return false;
  if (size <= 8) return short_word(left) == short_word(right);
  const auto same_at = [&](std::size_t i) {
    return load_bytes<std::uint64_t>(left.data() + i) ==
           load_bytes<std::uint64_t>(right.data() + i);
  };
  for (std::size_t i = 0; i + 8 < size; i += 8) {
    if (!same_at(i)) return false;
  }
  return same_at(size - 8);
}

// Avoids the 128-bit products of the usual hashes, which WebAssembly lacks. OpenSearch ledgers
// hold digests made with it, so it must stay the same.
inline std::uint64_t hash_bytes(std::string_view text, std::uint64_t seed = 0) {
  const auto mix = [](std::uint64_t word) {
    word *= 0x9E3779B97F4A7C15;
    return word ^ word >> 32;
  };
  std::uint64_t hash = mix(seed + text.size());
  for (; text.size() > 8; text.remove_prefix(8)) {
    hash = mix(hash ^ load_bytes<std::uint64_t>(text.data()));
  }
  return mix(mix(hash ^ short_word(text)));
}

// Numbers distinct byte strings from 1, in the order that they first come. While they come in
// ascending order, as ids tend to, it needs no hash table.
class Dictionary {
 public:
  Code find(std::string_view text) const {
    if (slots_.empty()) return find_in_order(text);
    return slots_[slot_of(text, short_hash(text))] & code_mask();
  }

  // `text` must not point into this dictionary.
  Code intern(std::string_view text) {
    if (slots_.empty()) return intern_in_order(text);
    const std::uint32_t hash = short_hash(text);
    const std::size_t slot = slot_of(text, hash);
    return slots_[slot] != 0 ? slots_[slot] & code_mask() : insert(text, hash, slot);
  }

  std::string_view operator[](Code code) const {
    return {bytes_.data() + starts_[code], starts_[code + 1] - starts_[code]};
  }

  // One more than the highest code.
  Code end() const { return static_cast<Code>(starts_.size() - 1); }
  std::size_t bytes() const { return bytes_.size() + (starts_.size() + slots_.size()) * 4; }

 private:
  static std::uint32_t short_hash(std::string_view text) {
    return static_cast<std::uint32_t>(hash_bytes(text));
  }

  // A slot holds a code in its low bits and the rest of the hash above, which spares most
  // comparisons of text.
  std::uint32_t code_mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }

  std::size_t slot_of(std::string_view text, std::uint32_t hash) const {
    const std::uint32_t mask = code_mask();
    for (std::uint32_t slot = hash & mask;; slot = (slot + 1) & mask) {
      const std::uint32_t held = slots_[slot];
      if (held == 0 || ((held ^ hash) <= mask && same_bytes((*this)[held & mask], text))) {
        return slot;
      }
    }
  }

  Code insert(std::string_view text, std::uint32_t hash, std::size_t slot);
  Code append(std::string_view text);
  Code find_in_order(std::string_view text) const;
  Code intern_in_order(std::string_view text);
  void build_slots();

  std::vector<char> bytes_;
  std::vector<std::uint32_t> starts_ = {0, 0};
  std::vector<std::uint32_t> slots_;
};

}  // namespace crosstally::local
