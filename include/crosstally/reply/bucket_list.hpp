#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "crosstally/base/limits.hpp"

namespace crosstally {

using Count = std::uint64_t;

// Stops just past the limit, so that a sum that passed it shows, and never wraps around.
inline Count sum_of(Count left, Count right) { return std::min(left + right, limits::count + 1); }

inline constexpr std::string_view missing_key = "__missing__";
inline constexpr std::string_view not_available_key = "___aggregation_not_available___";

struct Bucket {
  std::string_view key;
  Count count = 0;
};

// One node's buckets, packed as count, key length and key. Each key starts on a word, as the C
// library compares other text a byte at a time.
class BucketList {
 public:
  // A key may be read in whole words: this many bytes after its end are readable.
  static constexpr std::size_t padding = 16;

  class Iterator {
   public:
    explicit Iterator(const char* at) : at_(at) {}
    Bucket operator*() const {
      Count count = 0;
      std::memcpy(&count, at_, sizeof count);
      return {{at_ + header, key_length()}, count};
    }
    Iterator& operator++() {
      at_ += bytes_for(key_length());
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    std::uint32_t key_length() const {
      std::uint32_t length = 0;
      std::memcpy(&length, at_ + sizeof(Count), sizeof length);
      return length;
    }
    const char* at_;
  };

  void add(std::string_view key, Count count) {
    key.copy(add_header(key.size(), count), key.size());
  }

  // Faster, for a key that `padding` readable bytes follow: in WebAssembly, a copy of a size that
  // is not constant is a slow call.
  [[gnu::always_inline]] void add_padded(std::string_view key, Count count) {
    char* place = add_header(key.size(), count);
    std::size_t copied = 0;
    do {
      std::memcpy(place + copied, key.data() + copied, padding);
    } while ((copied += padding) < key.size());
  }

  // Gives back spare room, once the list is complete.
  void trim() { resize(used_ + padding); }

  std::size_t size() const { return size_; }
  Count sum() const { return sum_; }
  Count highest() const { return highest_; }
  std::size_t bytes() const { return capacity_; }
  Iterator begin() const { return Iterator(bytes_.get()); }
  Iterator end() const { return Iterator(bytes_.get() + used_); }

 private:
  static constexpr std::size_t header = sizeof(Count) + sizeof(std::uint32_t);
  static constexpr std::size_t first_capacity = 2048;
  struct Free {
    void operator()(char* bytes) const;
  };

  static std::size_t bytes_for(std::size_t key_length) {
    constexpr std::size_t word = sizeof(std::uint32_t);
    return header + (key_length + word - 1) / word * word;
  }

  // Returns the place for the key.
  [[gnu::always_inline]] char* add_header(std::size_t key_length, Count count) {
    const std::size_t needed = used_ + bytes_for(key_length) + padding;
    if (needed > capacity_) resize(std::max(first_capacity, needed + needed / 2));
    char* at = bytes_.get() + std::exchange(used_, needed - padding);
    ++size_;
    sum_ = sum_of(sum_, count);
    highest_ = std::max(highest_, count);
    const auto length = static_cast<std::uint32_t>(key_length);
    std::memcpy(at, &count, sizeof count);
    std::memcpy(at + sizeof count, &length, sizeof length);
    return at + header;
  }
  void resize(std::size_t capacity);

  std::unique_ptr<char, Free> bytes_;  // realloc grows in place, which std::vector cannot
  std::size_t used_ = 0;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  Count sum_ = 0;
  Count highest_ = 0;
};

}  // namespace crosstally
