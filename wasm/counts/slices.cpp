#include "crosstally/counts/slices.hpp"

#include <cmath>
#include <numeric>

#include "crosstally/base/sort.hpp"

namespace crosstally {
namespace {

const Slice& slice_at(const std::vector<Slice>& sorted, double rank) {
  double passed = 0;
  for (const Slice& slice : sorted) {
    passed += static_cast<double>(slice.count);
    if (passed > rank) return slice;
  }
  return sorted.back();
}

}  // namespace

Ranking::Ranking(std::vector<Slice> slices) : by_low_(slices), by_high_(std::move(slices)) {
  heap_sort(by_low_, {}, &Slice::low);
  heap_sort(by_high_, {}, &Slice::high);
  for (const Slice& slice : by_low_) count_ = sum_of(count_, slice.count);
}

double Ranking::position(double percent) const {
  return static_cast<double>(count_ - 1) * percent / 100;
}

// It is lowest if every value lies at the low end of its slice, and highest in the opposite case.
Span Ranking::value_at(double rank) const {
  return {slice_at(by_low_, rank).low, slice_at(by_high_, rank).high};
}

Span Ranking::percentile(double percent) const {
  const double at = position(percent);
  const Span below = value_at(std::floor(at));
  const Span above = value_at(std::ceil(at));
  const double share = at - std::floor(at);
  return {std::isinf(below.low) ? below.low : std::lerp(below.low, above.low, share),
          std::isinf(above.high) ? above.high : std::lerp(below.high, above.high, share)};
}

std::vector<Span> Ranking::open_spans(double percent) const {
  if (count_ == 0) return {};
  std::vector spans = {value_at(std::floor(position(percent))),
                       value_at(std::ceil(position(percent)))};
  std::erase_if(spans, [](const Span& span) { return span.is_point(); });
  return spans;
}

}  // namespace crosstally
