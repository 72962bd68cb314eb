#pragma once

#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosstally/base/limits.hpp"
#include "crosstally/base/result.hpp"
#include "crosstally/reply/masking.hpp"

namespace crosstally {

// How a node kind writes bucket lists. Such lists are most of a large reply, so they are read
// straight into a BucketList.
struct BucketShape {
  std::string_view list;   // the member that holds the list; empty when there are none
  std::string_view key;    // a string, or a number, which is kept as written
  std::string_view count;  // a whole number
  std::string_view label;  // optional: a string that replaces the key
  // How many arrays lie around a bucket list. Namesakes elsewhere, as in a hit, are plain JSON.
  std::uint32_t enclosing_arrays = 0;
};

enum class TokenType : std::uint8_t {
  absent,
  null,
  boolean,
  number,
  string,
  array,
  object,
  buckets
};

// One JSON value. A container's values follow it in the document.
struct Token {
  std::string_view name;  // within an object
  const char* text = nullptr;
  std::uint32_t size = 0;  // of the text; of all that a container holds; or a bucket list's index
  TokenType type = TokenType::absent;
};

// A place in a Document. Any path may be followed: what is not there is absent.
class Value {
 public:
  Value();
  explicit Value(const Token* token) : token_(token) {}

  // Neither absent nor null.
  explicit operator bool() const { return token_->type > TokenType::null; }
  TokenType type() const { return token_->type; }
  bool is_string() const { return type() == TokenType::string; }
  bool is_array() const { return type() == TokenType::array; }
  bool is_object() const { return type() == TokenType::object; }
  bool is_true() const { return type() == TokenType::boolean && text() == "true"; }

  std::string_view name() const { return token_->name; }
  // A string's content, or a number or boolean as written. Otherwise empty.
  std::string_view text() const {
    return token_->text ? std::string_view(token_->text, token_->size) : std::string_view();
  }
  std::optional<double> number() const;
  std::optional<Count> count() const;

  Value operator[](std::string_view name) const;
  Value first() const { return begin() == end() ? Value() : *begin(); }

  // Iterates over an array's items or an object's members.
  class Iterator {
   public:
    explicit Iterator(const Token* token) : token_(token) {}
    Value operator*() const { return Value(token_); }
    Iterator& operator++() {
      token_ = Value(token_).end().token_;
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    const Token* token_;
  };
  Iterator begin() const { return Iterator(token_ + 1); }
  Iterator end() const {
    return Iterator(token_ + 1 + (is_array() || is_object() ? token_->size : 0));
  }

 private:
  friend class Document;
  const Token* token_;
};

// Finds an object's members by name. Each search goes on from the last, as they mostly come in
// order.
class Members {
 public:
  explicit Members(Value object) : object_(object), next_(object.begin()) {}
  Value operator[](std::string_view name);

 private:
  Value object_;
  Value::Iterator next_;
};

// A node's JSON reply. It points into the bytes that it was read from.
class Document {
 public:
  // Fails with `invalid_reply` or `too_large`. `bytes_read` is told how far the reading came.
  static Result<Document> read(std::string_view bytes, const BucketShape& shape = {},
                               std::size_t most_values = limits::reply_values,
                               std::size_t* bytes_read = nullptr);

  Value root() const { return Value(tokens_.data()); }

  std::size_t bytes() const { return tokens_.capacity() * sizeof(Token); }

  // Moves a bucket list out. Nothing if `list` is not one, or a bucket lacks its key or count.
  std::optional<BucketList> take_buckets(Value list);
  // As `Value::count`, but a count that is plainly masked is 0, as it is in a bucket list.
  std::optional<Count> take_count(Value count);
  // What the masked counts that have been read show of the node's rules.
  const Masking& masking() const { return masking_; }

 private:
  friend class DocumentBuilder;
  std::vector<Token> tokens_;
  std::vector<std::optional<BucketList>> lists_;
  std::forward_list<std::string> unescaped_;
  Masking masking_;
};

// A whole number, not negative, that JavaScript holds exactly.
std::optional<Count> parse_count(std::string_view text);

}  // namespace crosstally
