// Finds the values at given places in the order of some numbers, without sorting them all.
#include <cmath>
#include <random>

#include "crosstally/local/answer.hpp"

namespace crosstally::local {
namespace {

using Numbers = std::span<CountedNumber>;

// Puts one number, chosen at random, where sorting would, with the lower ones before it. The loop
// has no branch to mispredict, which makes it several times as fast as std::nth_element.
Numbers::iterator partition_at_random(Numbers numbers, std::minstd_rand& random) {
  std::swap(numbers[random() % numbers.size()], numbers.back());
  const double pivot = numbers.back().number;
  auto middle = numbers.begin();
  for (CountedNumber& each : numbers) {
    const bool is_lower = each.number < pivot;
    std::swap(each, *middle);
    middle += is_lower ? 1 : 0;
  }
  // The last swap has put the pivot there.
  return middle;
}

// `places` ascend, and count from 1. `before` values come before all of `numbers`.
void write_places(Numbers numbers, Count before, std::span<const Count> places,
                  std::minstd_rand& random, JsonText& out) {
  if (places.empty()) return;
  const auto middle = partition_at_random(numbers, random);
  const Numbers lower(numbers.begin(), middle);
  Count before_middle = before;
  for (const CountedNumber& each : lower) before_middle += each.count;
  const Count with_middle = before_middle + middle->count;
  const auto first = std::ranges::upper_bound(places, before_middle);
  const auto end = std::ranges::upper_bound(places, with_middle);

  write_places(lower, before, {places.begin(), first}, random, out);
  for (const Count place : std::span(first, end))
    out.open('{').name("key").number(middle->number).name("count").count(place).close('}');
  write_places({middle + 1, numbers.end()}, with_middle, {end, places.end()}, random, out);
}

}  // namespace

void write_ranked(std::span<CountedNumber> numbers, Count count, Value percents, JsonText& out) {
  std::vector<Count> places;
  for (const Value given : percents) {
    const double percent = given.number().value_or(-1);
    if (count == 0 || percent < 0 || percent > 100) continue;
    const double position = static_cast<double>(count - 1) * percent / 100;
    for (const double near : {std::floor(position), std::ceil(position)})
      places.push_back(std::min(static_cast<Count>(near) + 1, count));
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  std::minstd_rand random(static_cast<std::uint32_t>(count));
  write_places(numbers, 0, places, random, out.name("buckets").open('['));
  out.close(']');
}

}  // namespace crosstally::local
