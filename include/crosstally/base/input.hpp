#pragma once

#include <initializer_list>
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

// A place in a caller's document. Reading it as the wrong type files a complaint that names the
// path and yields an empty value, so a parser reads on and checks once at the end. Null is absent.
class Input {
 public:
  Input(const Json& value, std::string path, Complaint& complaint)
      : value_(&value), path_(std::move(path)), complaint_(&complaint) {}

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

  // Refuses members that are not named here.
  void allow_only(std::initializer_list<std::string_view> names) const;
  // Refuses only members that look like a misspelling of one named here.
  void refuse_misspelt(std::initializer_list<std::string_view> names) const;

  std::string text() const;  // required, and not empty
  std::string text_or(std::string_view fallback) const;
  Strings texts() const;
  bool flag_or(bool fallback) const;
  double positive_or(double fallback) const;
  std::size_t whole_or(std::size_t fallback, std::size_t lowest, std::size_t highest) const;

  // A string, number or boolean, as text.
  std::string scalar() const;

 private:
  void check_names(std::initializer_list<std::string_view> names, bool strict) const;

  const Json* value_;
  std::string path_;
  Complaint* complaint_;
};

}  // namespace crosstally
