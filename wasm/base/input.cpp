#include "crosstally/base/input.hpp"

#include <cmath>

namespace crosstally {
namespace {

bool is_annotation(std::string_view key) { return key == "$schema" || key.starts_with("x-"); }

template <class Map>
Strings keys_of(const Map& map) {
  Strings keys;
  for (const auto& [key, value] : map) keys.push_back(key);
  return keys;
}

// Points out a key of the object that may be a misspelling of the one that it lacks.
std::string misspelling_in(const Json* object, std::string_view lacked) {
  if (object == nullptr || !object->is_object()) return {};
  const auto written = nearest(lacked, keys_of(object->get_ref<const Json::object_t&>()));
  return written ? concat({" Is ", quote(*written), " a misspelling of it?"}) : "";
}

// Says where a key belongs, if it is known one level further in or out.
std::string place_for(std::string_view key, const KeysRead& read) {
  for (const auto& [name, inner] : read.inner) {
    if (inner.inner.contains(key)) return concat({" It belongs under ", name, "."});
  }
  const bool is_known_outside = read.outer != nullptr && read.outer->inner.contains(key);
  return is_known_outside ? " It belongs one level further out." : "";
}

}  // namespace

void Input::reject(std::string_view fault) const {
  if (!failed()) complaint_->first = Problem{complaint_->code, concat({path_, " ", fault})};
}

void Input::expected(std::string_view what) const {
  if (failed()) return;
  if (!*this) {
    const std::string_view key = std::string_view(path_).substr(path_.rfind('.') + 1);
    return reject(concat({"is missing: it must be ", what, ".", misspelling_in(lacked_by_, key)}));
  }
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
  const bool is_found = member != value_->end();
  Input input(is_found ? *member : absent, concat({path_, ".", name}), *complaint_, note(name));
  if (!is_found) input.lacked_by_ = value_;
  return input;
}

KeysRead* Input::note(std::string_view key) const {
  if (read_ == nullptr) return nullptr;
  KeysRead& inner = read_->inner[std::string(key)];
  inner.outer = read_;
  return &inner;
}

bool Input::holds(std::string_view name) const {
  const auto member = value_->find(name);
  return member != value_->end() && !member->is_null();
}

void Input::accept(std::string_view name) const { note(name); }

std::vector<Input> Input::items() const {
  std::vector<Input> items;
  if (!value_->is_array()) {
    if (*this) expected("a list");
    return items;
  }
  for (const Json& item : *value_) {
    const std::string position = format_count(items.size());
    items.emplace_back(item, concat({path_, "[", position, "]"}), *complaint_, note(position));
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
    members.emplace_back(
        name, Input(value, concat({path_, ".", shorten(name, 120)}), *complaint_, note(name)));
  }
  return members;
}

void Input::refuse_key(std::string_view key, const Strings& known) const {
  if (failed() || is_annotation(key)) return;
  std::string advice = read_ == nullptr ? "" : place_for(key, *read_);
  if (advice.empty()) advice = suggestion(key, known);
  if (advice.empty()) advice = concat({" The keys here are ", join(known, ", "), "."});
  reject(concat({"has the unknown key ", quote(key), ".", advice}));
}

void Input::allow_only(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) accept(name);
  if (!value_->is_object()) return *this ? expected("an object") : void();
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
    if (!is_among(key, names)) refuse_key(key, {names.begin(), names.end()});
  }
}

void Input::refuse_unread() const {
  if (failed() || read_ == nullptr || read_->inner.empty()) return;
  if (value_->is_array()) {
    for (const Input& item : items()) item.refuse_unread();
  }
  if (!value_->is_object()) return;
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
    if (read_->inner.contains(key)) {
      (*this)[key].refuse_unread();
    } else {
      refuse_key(key, keys_of(read_->inner));
    }
  }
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
