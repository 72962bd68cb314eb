#include "crosstally/reply/document.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"
#include "crosstally/base/text.hpp"

namespace crosstally {

Value::Value() {
  static constexpr Token absent;
  token_ = &absent;
}

std::optional<double> Value::number() const {
  return type() == TokenType::number ? parse_number(text()) : std::nullopt;
}

std::optional<Count> Value::count() const {
  return type() == TokenType::number ? parse_count(text()) : std::nullopt;
}

Value Value::operator[](std::string_view name) const {
  if (!is_object()) return {};
  for (const Value member : *this) {
    if (member.name() == name) return member;
  }
  return {};
}

Value Members::operator[](std::string_view name) {
  if (!object_.is_object()) return {};
  const Value::Iterator start = next_;
  for (const Value::Iterator end : {object_.end(), start}) {
    while (next_ != end) {
      const Value member = *next_;
      ++next_;
      if (member.name() == name) return member;
    }
    next_ = object_.begin();
  }
  return {};
}

std::optional<BucketList> Document::take_buckets(Value list) {
  if (list.type() != TokenType::buckets) return {};
  return std::exchange(lists_[list.token_->size], std::nullopt);
}

std::optional<Count> Document::take_count(Value count) {
  return masking_.note_mask(count.text()) ? 0 : count.count();
}

std::optional<Count> parse_count(std::string_view text) {
  const auto number = parse_number(text);
  if (!number || *number < 0 || *number > static_cast<double>(limits::count) ||
      *number != std::floor(*number)) {
    return {};
  }
  return static_cast<Count>(*number);
}

}  // namespace crosstally
