#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "crosstally/base/json.hpp"
#include "crosstally/base/text.hpp"

namespace crosstally {

// Keeps the first mistake found in a caller's document.
struct Complaint {
  std::string_view code;
  MaybeProblem first;
};

// The keys that were asked for at one place of a document, whether or not it has them.
struct KeysRead {
  const KeysRead* outer = nullptr;
  std::map<std::string, KeysRead, std::less<>> inner;  // by key, or by position in a list
};

// A place in a caller's document. Reading it as the wrong type files a complaint that names the
// path and yields an empty value, so a parser reads on and checks once at the end. Null is absent.
class Input {
 public:
  // With `read`, every key that is asked for here or below is noted there, for `refuse_unread`.
  Input(const Json& value, std::string path, Complaint& complaint, KeysRead* read = nullptr)
      : value_(&value), path_(std::move(path)), complaint_(&complaint), read_(read) {}

  // The same place, under another name in messages.
  Input called(std::string path) const { return {*value_, std::move(path), *complaint_, read_}; }
  // The same place, with its keys noted in `read`.
  Input noting(KeysRead& read) const { return {*value_, path_, *complaint_, &read}; }

  explicit operator bool() const { return !value_->is_null(); }
  const Json& json() const { return *value_; }
  const std::string& path() const { return path_; }
  bool failed() const { return complaint_->first.has_value(); }

  // `fault` continues the sentence that starts with the path.
  void reject(std::string_view fault) const;
  void expected(std::string_view what) const;

  Input operator[](std::string_view name) const;
  std::vector<Input> items() const;
  std::vector<std::pair<std::string, Input>> members() const;

  // Whether the key has a value. Unlike `[]`, this does not make it a known key.
  bool holds(std::string_view name) const;
  // Makes a key known although something else reads it.
  void accept(std::string_view name) const;

  // Both refuse unknown keys, except `$schema` and those that start with `x-`.
  // The known keys are those named here.
  void allow_only(std::initializer_list<std::string_view> names) const;
  // The known keys are those that were asked for, at any depth. A value in which none was asked
  // for was taken whole, and is not checked.
  void refuse_unread() const;

  std::string text() const;  // required, and not empty
  std::string text_or(std::string_view fallback) const;
  Strings texts() const;
  bool flag_or(bool fallback) const;
  double positive_or(double fallback) const;
  std::size_t whole_or(std::size_t fallback, std::size_t lowest, std::size_t highest) const;

  // A string, number or boolean, as text.
  std::string scalar() const;

 private:
  KeysRead* note(std::string_view key) const;
  void refuse_key(std::string_view key, const Strings& known) const;

  const Json* value_;
  std::string path_;
  Complaint* complaint_;
  KeysRead* read_;
  const Json* lacked_by_ = nullptr;  // the object in which this key was not found
};

}  // namespace crosstally
