#pragma once

#include <algorithm>
#include <boost/container_hash/hash.hpp>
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
    return static_cast<std::uint32_t>(boost::hash<std::string_view>()(text));
  }

  // WebAssembly's memcmp goes byte by byte.
  static bool is_same(std::string_view left, std::string_view right) {
    using Word = std::uint32_t;
    if (left.size() != right.size()) return false;
    if (left.size() < sizeof(Word))
      return std::equal(left.begin(), left.end(), right.begin(), std::equal_to<char>());
    const auto difference_at = [&](std::size_t at) {
      return load_bytes<Word>(&left[at]) ^ load_bytes<Word>(&right[at]);
    };
    const std::size_t last = left.size() - sizeof(Word);
    Word difference = difference_at(last);
    for (std::size_t at = 0; at < last; at += sizeof(Word)) difference |= difference_at(at);
    return difference == 0;
  }

  // A slot holds a code in its low bits and the rest of the hash above, which spares most
  // comparisons of text.
  std::uint32_t code_mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }

  std::size_t slot_of(std::string_view text, std::uint32_t hash) const {
    const std::uint32_t mask = code_mask();
    for (std::uint32_t slot = hash & mask;; slot = (slot + 1) & mask) {
      const std::uint32_t held = slots_[slot];
      if (held == 0 || ((held ^ hash) <= mask && is_same((*this)[held & mask], text))) {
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
