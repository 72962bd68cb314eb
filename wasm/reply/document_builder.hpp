// The handler of Boost.JSON's event parser. Every reply of every kind passes through this one: the
// parser is a large template, and a second handler would double it in the download.
#pragma once

#include <boost/json/error.hpp>
#include <boost/json/string_view.hpp>

#include "crosstally/base/limits.hpp"
#include "crosstally/base/text.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally {

class DocumentBuilder {
 public:
  using Error = boost::system::error_code;
  using Text = boost::json::string_view;

  static constexpr std::size_t max_array_size = -1;
  static constexpr std::size_t max_object_size = -1;
  static constexpr std::size_t max_string_size = -1;
  static constexpr std::size_t max_key_size = -1;

  DocumentBuilder(std::string_view bytes, const BucketShape& shape, std::size_t most_values)
      : bytes_(bytes), shape_(shape), most_values_(most_values) {
    // A reply of hits is all tokens, and growing the tape would cost a tenth of its reading.
    constexpr std::size_t bytes_per_token = 12;
    constexpr std::size_t most_reserved = 65'536;
    if (shape.list.empty())
      document_.tokens_.reserve(std::min(bytes.size() / bytes_per_token, most_reserved));
  }

  Document take() { return std::move(document_); }
  bool overflowed() const { return overflowed_; }

  static bool on_document_begin(Error& /*error*/) { return true; }
  static bool on_document_end(Error& /*error*/) { return true; }
  static bool on_comment_part(Text /*text*/, Error& /*error*/) { return true; }
  static bool on_comment(Text /*text*/, Error& /*error*/) { return true; }
  static bool on_number_part(Text /*text*/, Error& /*error*/) { return true; }

  [[gnu::always_inline]] bool on_object_begin(Error& error) {
    if (list_depth_ == 0) return open(TokenType::object, error);
    if (++list_depth_ == bucket_depth) {
      found_ = 0;
    } else if (role_ != other) {
      malformed_ = true;
    }
    role_ = other;
    return true;
  }

  [[gnu::always_inline]] bool on_object_end(std::size_t /*size*/, Error& error) {
    if (list_depth_ == 0) return close();
    if (list_depth_-- != bucket_depth) return true;
    if ((found_ & (key | count)) != (key | count)) malformed_ = true;
    if (is_padded(key_)) {
      list_.add_padded(key_, count_);
    } else {
      add_unpadded();
    }
    role_ = stray;
    return ++buckets_ <= limits::reply_buckets || overflow(error);
  }

  bool on_array_begin(Error& error) {
    if (list_depth_ > 0) {
      malformed_ |= role_ != other;
      ++list_depth_;
      return true;
    }
    if (arrays_ == shape_.enclosing_arrays && !name_.empty() && name_ == shape_.list) {
      list_depth_ = 1;
      malformed_ = false;
      role_ = stray;
      return true;
    }
    ++arrays_;
    return open(TokenType::array, error);
  }

  bool on_array_end(std::size_t /*size*/, Error& error) {
    if (list_depth_ > 0) return --list_depth_ > 0 || finish_list(error);
    --arrays_;
    return close();
  }

  bool on_key_part(Text part, std::size_t /*size*/, Error& /*error*/) { return keep_part(part); }
  bool on_string_part(Text part, std::size_t /*size*/, Error& /*error*/) { return keep_part(part); }

  [[gnu::always_inline]] bool on_key(Text last_part, std::size_t size, Error& /*error*/) {
    const std::string_view name = whole(last_part, size);
    if (list_depth_ == 0) {
      name_ = name;
    } else if (list_depth_ == bucket_depth) {
      role_ = name == shape_.key     ? key
              : name == shape_.count ? count
              : name == shape_.label ? label
                                     : other;
    }
    return true;
  }

  [[gnu::always_inline]] bool on_string(Text last_part, std::size_t size, Error& error) {
    const std::string_view text = whole(last_part, size);
    if (list_depth_ == 0) return add(TokenType::string, text, error);
    if (role_ == label || (role_ == key && (found_ & label) == 0)) key_ = text;
    if (role_ == count) read_mask(text);
    malformed_ |= role_ == stray;
    found_ |= role_;
    return true;
  }

  [[gnu::always_inline]] bool on_int64(std::int64_t /*number*/, Text text, Error& error) {
    return on_number(text, error);
  }
  bool on_uint64(std::uint64_t /*number*/, Text text, Error& error) {
    return on_number(text, error);
  }
  bool on_double(double /*number*/, Text text, Error& error) { return on_number(text, error); }

  bool on_bool(bool value, Error& error) {
    if (list_depth_ == 0) return add(TokenType::boolean, value ? "true" : "false", error);
    malformed_ |= role_ != other;
    return true;
  }

  bool on_null(Error& error) {
    if (list_depth_ == 0) return add(TokenType::null, {}, error);
    malformed_ |= role_ == stray;
    return true;
  }

 private:
  // What the next value is to the bucket being read. A stray one lies between buckets.
  enum Role : std::uint8_t { other = 0, key = 1, count = 2, label = 4, stray = 8 };
  static constexpr std::uint32_t bucket_depth = 2;

  bool is_padded(std::string_view text) const {
    return is_in_reply(text) &&
           offset_of(text) + text.size() + BucketList::padding <= bytes_.size();
  }

  // Past the reply's end for text that lies elsewhere.
  std::uintptr_t offset_of(std::string_view text) const {
    return reinterpret_cast<std::uintptr_t>(text.data()) -
           reinterpret_cast<std::uintptr_t>(bytes_.data());
  }
  bool is_in_reply(std::string_view text) const { return offset_of(text) < bytes_.size(); }

  [[gnu::always_inline]] bool on_number(std::string_view text, Error& error) {
    if (list_depth_ == 0) return add(TokenType::number, text, error);
    if (role_ == count) {
      read_count(text);
    } else if (role_ == key) {
      if ((found_ & label) == 0) key_ = text;
    } else {
      malformed_ |= role_ != other;
    }
    found_ |= role_;
    return true;
  }

  [[gnu::always_inline]] void read_count(std::string_view text) {
    std::uint32_t small = 0;
    bool is_small = text.size() <= 9;
    for (const char c : text) {
      is_small &= is_digit(c);
      small = small * 10 + static_cast<std::uint32_t>(c - '0');
    }
    const auto parsed = is_small ? small : parse_count(text);
    count_ = parsed.value_or(0);
    if (!parsed) read_mask(text);
  }

  [[gnu::noinline]] void read_mask(std::string_view text) {
    count_ = 0;
    malformed_ |= !document_.masking_.note_mask(text);
  }

  [[gnu::noinline]] void add_unpadded() { list_.add(key_, count_); }

  [[gnu::noinline]] bool keep_part(std::string_view part) {
    parts_ += part;
    return true;
  }

  // Text with escapes arrives in parts, or in the parser's own buffer, and must be copied.
  std::string_view whole(std::string_view last_part, std::size_t size) {
    const bool is_in_place = size == last_part.size() && is_in_reply(last_part);
    return {is_in_place ? last_part.data() : keep(last_part.data(), last_part.size()), size};
  }

  // Takes no string_view, which WebAssembly would have every caller write to memory.
  [[gnu::noinline]] const char* keep(const char* last_part, std::size_t size) {
    constexpr std::size_t block_size = 16'384;
    parts_.append(last_part, size);
    auto& blocks = document_.unescaped_;
    if (blocks.empty() || blocks.front().size() + parts_.size() > blocks.front().capacity()) {
      blocks.emplace_front().reserve(std::max(block_size, parts_.size()));
    }
    const std::size_t start = blocks.front().size();
    blocks.front() += parts_;
    parts_.clear();
    return blocks.front().data() + start;
  }

  [[gnu::always_inline]] bool add(TokenType type, std::string_view text, Error& error) {
    auto& tokens = document_.tokens_;
    if (tokens.size() == tokens.capacity() && !make_room()) return overflow(error);
    tokens.push_back({name_, text.data(), static_cast<std::uint32_t>(text.size()), type});
    name_ = {};
    return true;
  }

  [[gnu::noinline]] bool make_room() {
    auto& tokens = document_.tokens_;
    tokens.reserve(std::min(2 * tokens.size() + 128, most_values_));
    return tokens.size() < most_values_;
  }

  [[gnu::noinline]] bool open(TokenType type, Error& error) {
    if (!add(type, {}, error)) return false;
    auto& tokens = document_.tokens_;
    tokens.back().size = std::exchange(innermost_, static_cast<std::uint32_t>(tokens.size() - 1));
    return true;
  }

  bool close() {
    auto& tokens = document_.tokens_;
    const auto held = static_cast<std::uint32_t>(tokens.size() - innermost_ - 1);
    innermost_ = std::exchange(tokens[innermost_].size, held);
    return true;
  }

  [[gnu::noinline]] bool finish_list(Error& error) {
    auto& lists = document_.lists_;
    if (!add(TokenType::buckets, {}, error)) return false;
    document_.tokens_.back().size = static_cast<std::uint32_t>(lists.size());
    list_.trim();
    lists.emplace_back(std::exchange(list_, {}));
    if (malformed_) lists.back().reset();
    return true;
  }

  [[gnu::noinline]] bool overflow(Error& error) {
    overflowed_ = true;
    error = boost::json::error::array_too_large;
    return false;
  }

  std::string_view bytes_;
  BucketShape shape_;
  std::size_t most_values_;
  Document document_;
  std::uint32_t innermost_ = 0;  // while a container is open, its size is its parent's place
  std::string_view name_;
  std::string parts_;
  std::uint32_t arrays_ = 0;
  bool overflowed_ = false;

  std::uint32_t list_depth_ = 0;  // 0 outside a bucket list
  BucketList list_;
  std::size_t buckets_ = 0;
  bool malformed_ = false;
  Role role_ = other;
  unsigned found_ = 0;
  std::string_view key_;
  Count count_ = 0;
};

}  // namespace crosstally
