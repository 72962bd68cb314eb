#pragma once

#include <utility>

#include "crosstally/local/column.hpp"

namespace crosstally::local {

// Writes JSON straight into text, and places the commas.
class JsonText {
 public:
  JsonText& open(char bracket) { return raw({&bracket, 1}); }
  JsonText& close(char bracket) {
    *room(1) = bracket;
    ++size_;
    return *this;
  }
  JsonText& name(std::string_view name) { return string(name).close(':'); }

  JsonText& string(std::string_view text);
  JsonText& number(double number);
  JsonText& count(std::size_t count);
  // A value or a list of values, with dates in ISO 8601.
  JsonText& cell(const Column& column, Code cell, const Field& field);

  JsonText& raw(std::string_view json) {
    std::memcpy(start_value(json.size()), json.data(), json.size());
    size_ += json.size();
    return *this;
  }

  std::string take() {
    text_.resize(std::exchange(size_, 0));
    return std::move(text_);
  }

 private:
  // Appending to a string is a call or two each time, which a bucket list cannot afford.
  char* room(std::size_t bytes) {
    if (size_ + bytes > text_.size()) text_.resize(size_ + size_ / 2 + bytes + 256);
    return text_.data() + size_;
  }

  char* start_value(std::size_t bytes) {
    char* at = room(bytes + 1);
    if (size_ == 0 || at[-1] == '[' || at[-1] == '{' || at[-1] == ':') return at;
    *at = ',';
    ++size_;
    return at + 1;
  }

  std::string text_;
  std::size_t size_ = 0;
};

}  // namespace crosstally::local
