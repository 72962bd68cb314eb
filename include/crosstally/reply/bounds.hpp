#pragma once

#include "crosstally/base/json.hpp"
#include "crosstally/reply/bucket_list.hpp"

namespace crosstally {

// What is proven of a count: it lies from `least` to `most`.
struct Bounds {
  // Sums stop here, so one that passes the limit on counts has no upper bound either.
  static constexpr Count unbounded = limits::count + 1;

  Count least = 0;
  Count most = 0;

  static Bounds exactly(Count count) { return {count, count}; }
  static Bounds at_least(Count count) { return {count, unbounded}; }

  bool is_exact() const { return least == most && most < unbounded; }
  bool overlaps(const Bounds& other) const { return least <= other.most && other.least <= most; }
  // A count above the total is of other records than the total's, so it proves nothing.
  Bounds within(Count total) const { return {least > total ? 0 : least, std::min(most, total)}; }
  Bounds& operator+=(const Bounds& other) {
    least = sum_of(least, other.least);
    most = sum_of(most, other.most);
    return *this;
  }
  bool operator==(const Bounds&) const = default;
};

// The value of `atMost`: a number, or null.
inline Json most_json(const Bounds& bounds) {
  return bounds.most < Bounds::unbounded ? Json(bounds.most) : Json();
}

// Sets the member `name`, and `atMost` beside it unless the count is exact.
inline void write_bounds(Json& object, std::string_view name, const Bounds& bounds) {
  object[name] = bounds.least;
  if (!bounds.is_exact()) object["atMost"] = most_json(bounds);
}

}  // namespace crosstally
