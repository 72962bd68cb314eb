#pragma once

#include <span>
#include <vector>

#include "crosstally/reply/bucket_list.hpp"

namespace crosstally {

// So many values lie from `low` to `high`, both included. Slices may overlap.
struct Slice {
  double low;
  double high;
  Count count;

  bool is_point() const { return low == high; }
};

// Where a value is proven to lie.
struct Span {
  double low;
  double high;

  bool is_point() const { return low == high; }
  bool overlaps(const Slice& slice) const { return slice.low <= high && slice.high >= low; }
};

// Finds percentiles among values that are known by their slices.
class Ranking {
 public:
  explicit Ranking(std::vector<Slice> slices);

  Count count() const { return count_; }
  // Interpolated between two values, as R and NumPy do by default. There must be values.
  Span percentile(double percent) const;
  // Where each of those two lies, unless it is known already.
  std::vector<Span> open_spans(double percent) const;

 private:
  double position(double percent) const;
  Span value_at(double rank) const;

  std::vector<Slice> by_low_;
  std::vector<Slice> by_high_;
  Count count_ = 0;
};

}  // namespace crosstally
