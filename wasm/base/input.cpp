#include "crosstally/base/input.hpp"

#include <cmath>

namespace crosstally {

void Input::reject(std::string_view fault) const {
  if (!failed()) complaint_->first = Problem{complaint_->code, concat({path_, " ", fault})};
}

void Input::expected(std::string_view what) const {
  if (!*this) return reject(concat({"is missing: it must be ", what, "."}));
  // Text is not repeated: a secret may have been put in the wrong place.
  const std::string found = value_->is_array()    ? "a list"
                            : value_->is_object() ? "an object"
                            : value_->is_string() ? (text_or("").empty() ? "empty" : "text")
                                                  : dump(*value_);
  reject(concat({"must be ", what, ", but is ", found, "."}));
}

Input Input::operator[](std::string_view name) const {
  static const Json absent;
  if (*this && !value_->is_object()) expected("an object");
  const auto member = value_->find(name);
  return {member == value_->end() ? absent : *member, concat({path_, ".", name}), *complaint_};
}

std::vector<Input> Input::items() const {
  std::vector<Input> items;
  if (!value_->is_array()) {
    if (*this) expected("a list");
    return items;
  }
  for (const Json& item : *value_) {
    items.emplace_back(item, concat({path_, "[", format_count(items.size()), "]"}), *complaint_);
  }
  return items;
}

std::vector<std::pair<std::string, Input>> Input::members() const {
  std::vector<std::pair<std::string, Input>> members;
  if (!value_->is_object()) {
    if (*this) expected("an object");
    return members;
  }
  for (const auto& [name, value] : value_->get_ref<const Json::object_t&>()) {
    members.emplace_back(name, Input(value, concat({path_, ".", shorten(name, 120)}), *complaint_));
  }
  return members;
}

void Input::check_names(std::initializer_list<std::string_view> names, bool strict) const {
  if (!value_->is_object()) return *this ? expected("an object") : void();
  for (const auto& [name, value] : value_->get_ref<const Json::object_t&>()) {
    if (failed() || is_among(name, names)) continue;
    const Strings known(names.begin(), names.end());
    const std::size_t slips = name.size() > 5 ? 2 : 1;
    if (strict || edit_distance(name, nearest(name, known).value_or("")) <= slips) {
      reject(concat({"has the unknown key ", quote(name), ".", suggestion(name, known)}));
    }
  }
}

void Input::allow_only(std::initializer_list<std::string_view> names) const {
  check_names(names, true);
}

void Input::refuse_misspelt(std::initializer_list<std::string_view> names) const {
  check_names(names, false);
}

std::string Input::text() const {
  std::string text = text_or("");
  if (text.empty()) expected("a string");
  return text;
}

std::string Input::text_or(std::string_view fallback) const {
  if (value_->is_string()) return value_->get_ref<const std::string&>();
  if (*this) expected("a string");
  return std::string(fallback);
}

Strings Input::texts() const {
  Strings texts;
  for (const Input& item : items()) texts.push_back(item.text());
  return texts;
}

bool Input::flag_or(bool fallback) const {
  if (value_->is_boolean()) return value_->get<bool>();
  if (*this) expected("true or false");
  return fallback;
}

double Input::positive_or(double fallback) const {
  if (value_->is_number() && value_->get<double>() > 0) return value_->get<double>();
  if (*this) expected("a number above 0");
  return fallback;
}

std::size_t Input::whole_or(std::size_t fallback, std::size_t lowest, std::size_t highest) const {
  const double number = value_->is_number() ? value_->get<double>() : -1;
  if (number >= static_cast<double>(lowest) && number <= static_cast<double>(highest) &&
      number == std::floor(number)) {
    return static_cast<std::size_t>(number);
  }
  if (*this) {
    expected(concat({"a whole number from ", format_count(lowest), " to ", format_count(highest)}));
  }
  return fallback;
}

std::string Input::scalar() const {
  if (value_->is_string()) return text_or("");
  if (value_->is_number_float()) return format_number(value_->get<double>());
  if (value_->is_number() || value_->is_boolean()) return dump(*value_);
  expected("a string, number or boolean");
  return {};
}

}  // namespace crosstally
