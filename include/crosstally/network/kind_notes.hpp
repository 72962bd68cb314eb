#pragma once

#include <any>
#include <concepts>

namespace crosstally {

// What a node's kind knows about a field or a schema, and no other code needs. The kind defines a
// struct with `==` in its own folder. Other code only copies and compares it.
//
//   field.notes.edit<FieldNotes>().list_parts = 4;
//   field.notes.read<FieldNotes>().list_parts;
class KindNotes {
 public:
  // The struct's defaults, if nothing was noted.
  template <std::regular Notes>
  const Notes& read() const {
    static const Notes defaults{};
    const auto* notes = std::any_cast<Notes>(&value_);
    return notes ? *notes : defaults;
  }

  template <std::regular Notes>
  Notes& edit() {
    if (auto* notes = std::any_cast<Notes>(&value_)) return *notes;
    are_equal_ = [](const KindNotes& one, const KindNotes& other) {
      return one.read<Notes>() == other.read<Notes>();
    };
    return value_.emplace<Notes>();
  }

  // Having no notes equals having the defaults.
  bool operator==(const KindNotes& other) const {
    return (!are_equal_ || are_equal_(*this, other)) &&
           (other.are_equal_ == are_equal_ || !other.are_equal_ || other.are_equal_(*this, other));
  }

 private:
  std::any value_;
  bool (*are_equal_)(const KindNotes&, const KindNotes&) = nullptr;
};

}  // namespace crosstally
