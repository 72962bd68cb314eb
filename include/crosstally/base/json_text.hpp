#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "crosstally/base/text.hpp"

namespace crosstally {

// Writes JSON straight into text, and places the commas. For what every query writes, where
// building a Json first would cost more than the rest of a small one.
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
  JsonText& strings(const Strings& texts);
  JsonText& number(double number);
  JsonText& count(std::uint64_t count);
  JsonText& flag(bool flag) { return raw(flag ? "true" : "false"); }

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

}  // namespace crosstally
