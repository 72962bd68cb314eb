// Reads a reply with Boost.JSON's event parser. Every reply of every kind passes through this one
// handler: the parser is a large template, and a second handler would double it in the download.
#include <boost/json/parse_options.hpp>
#include <boost/mp11/algorithm.hpp>

// The parser picks among three ways to read numbers at run time, so all three would be linked.
// We keep numbers as written, and fix that choice here.
namespace boost::mp11 {
template <std::size_t, class Parse>
const char* with_numbers_as_written(std::size_t /*choice*/, Parse parse) {
  return parse(mp_size_t<static_cast<std::size_t>(json::number_precision::none)>());
}
}  // namespace boost::mp11
#define mp_with_index with_numbers_as_written
#include <boost/json/basic_parser_impl.hpp>
#undef mp_with_index

#include <boost/system/system_error.hpp>

// The few compiled parts that the parser needs.
#include <boost/json/detail/impl/default_resource.ipp>
#include <boost/json/detail/impl/except.ipp>
#include <boost/json/detail/impl/stack.ipp>
#include <boost/json/impl/error.ipp>

#include "crosstally/base/limits.hpp"
#include "crosstally/base/text.hpp"
#include "crosstally/reply/document.hpp"

#ifdef BOOST_NO_EXCEPTIONS
void boost::throw_exception(const std::exception& /*error*/) { std::abort(); }
void boost::throw_exception(const std::exception& /*error*/, const source_location& /*where*/) {
  std::abort();
}
#endif

namespace crosstally {

class DocumentBuilder {
 public:
  using Error = boost::system::error_code;
  using Text = boost::json::string_view;

  static constexpr std::size_t max_array_size = -1;
  static constexpr std::size_t max_object_size = -1;
  static constexpr std::size_t max_string_size = -1;
  static constexpr std::size_t max_key_size = -1;

  DocumentBuilder(std::string_view bytes, const BucketShape& shape) : bytes_(bytes), shape_(shape) {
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

  bool on_object_begin(Error& error) {
    if (list_depth_ == 0) return open(TokenType::object, error);
    if (++list_depth_ == bucket_depth) {
      found_ = 0;
    } else if (role_ != other) {
      malformed_ = true;
    }
    role_ = other;
    return true;
  }

  bool on_object_end(std::size_t /*size*/, Error& error) {
    if (list_depth_ == 0) return close();
    if (list_depth_-- != bucket_depth) return true;
    if ((found_ & (key | count)) != (key | count)) malformed_ = true;
    list_.add(key_, count_, is_in_reply(key_) ? bytes_.data() + bytes_.size() : key_.data());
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

  bool on_key(Text last_part, std::size_t size, Error& /*error*/) {
    const std::string_view name = whole(last_part, size);
    if (list_depth_ == 0) {
      name_ = name;
    } else if (list_depth_ == bucket_depth) {
      role_ = same(name, shape_.key)     ? key
              : same(name, shape_.count) ? count
              : same(name, shape_.label) ? label
                                         : other;
    }
    return true;
  }

  bool on_string(Text last_part, std::size_t size, Error& error) {
    const std::string_view text = whole(last_part, size);
    if (list_depth_ == 0) return add(TokenType::string, text, error);
    if (role_ == label || (role_ == key && (found_ & label) == 0)) key_ = text;
    malformed_ |= role_ == count || role_ == stray;
    found_ |= role_;
    return true;
  }

  bool on_int64(std::int64_t /*number*/, Text text, Error& error) { return on_number(text, error); }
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

  // Inlined, unlike memcmp, which is a byte loop behind a call in WebAssembly.
  static bool same(std::string_view left, std::string_view right) {
    const std::size_t size = left.size();
    if (size != right.size() || size == 0) return false;
    std::size_t i = 0;
    for (; i + 8 <= size; i += 8) {
      if (std::memcmp(left.data() + i, right.data() + i, 8) != 0) return false;
    }
    for (; i < size; ++i) {
      if (left[i] != right[i]) return false;
    }
    return true;
  }

  bool is_in_reply(std::string_view text) const {
    return std::greater_equal<>()(text.data(), bytes_.data()) &&
           std::less<>()(text.data(), bytes_.data() + bytes_.size());
  }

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

  void read_count(std::string_view text) {
    std::uint32_t small = 0;
    bool is_small = text.size() <= 9;
    for (const char c : text) {
      is_small &= is_digit(c);
      small = small * 10 + static_cast<std::uint32_t>(c - '0');
    }
    const auto parsed = is_small ? small : parse_count(text);
    count_ = parsed.value_or(0);
    malformed_ |= !parsed;
  }

  [[gnu::noinline]] bool keep_part(std::string_view part) {
    parts_ += part;
    return true;
  }

  // Text with escapes arrives in parts, or in the parser's own buffer, and must be copied.
  std::string_view whole(std::string_view last_part, std::size_t size) {
    return size == last_part.size() && is_in_reply(last_part) ? last_part : keep(last_part);
  }

  [[gnu::noinline]] std::string_view keep(std::string_view last_part) {
    constexpr std::size_t block_size = 16'384;
    parts_ += last_part;
    auto& blocks = document_.unescaped_;
    if (blocks.empty() || blocks.front().size() + parts_.size() > blocks.front().capacity()) {
      blocks.emplace_front().reserve(std::max(block_size, parts_.size()));
    }
    const std::size_t start = blocks.front().size();
    blocks.front() += parts_;
    parts_.clear();
    return std::string_view(blocks.front()).substr(start);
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
    tokens.reserve(std::min(2 * tokens.size() + 32, limits::reply_values));
    return tokens.size() < limits::reply_values;
  }

  [[gnu::noinline]] bool open(TokenType type, Error& error) {
    containers_.push_back(document_.tokens_.size());
    return add(type, {}, error);
  }

  bool close() {
    auto& tokens = document_.tokens_;
    const std::size_t start = containers_.back();
    tokens[start].size = static_cast<std::uint32_t>(tokens.size() - start - 1);
    containers_.pop_back();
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
  Document document_;
  std::vector<std::size_t> containers_;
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

Result<Document> Document::read(std::string_view bytes, const BucketShape& shape) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  if (bytes.empty()) return Problem{reason::invalid_reply, "The reply is empty."};

  boost::json::parse_options options;
  options.max_depth = limits::json_depth;
  boost::json::basic_parser<DocumentBuilder> parser(options, bytes, shape);
  boost::system::error_code error;
  const std::size_t used = parser.write_some(false, bytes.data(), bytes.size(), error);

  if (parser.handler().overflowed()) {
    return Problem{reason::too_large,
                   concat({"The reply holds more than ", format_count(limits::reply_buckets),
                           " buckets or ", format_count(limits::reply_values),
                           " other values. Ask for fewer fields, or use top."})};
  }
  if (error == boost::json::error::too_deep) {
    return Problem{reason::too_large, concat({"The reply nests deeper than the limit of ",
                                              format_count(limits::json_depth), " levels."})};
  }
  if (error == boost::json::error::incomplete) {
    return Problem{reason::invalid_reply, "The reply is cut off: its JSON does not end."};
  }
  if (error || used != bytes.size()) {
    return Problem{reason::invalid_reply,
                   concat({"The reply is not valid JSON, from byte ", format_count(used), "."})};
  }
  return parser.handler().take();
}

}  // namespace crosstally
