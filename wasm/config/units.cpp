#include <array>
#include <numeric>

#include "crosstally/config/mapping.hpp"

namespace crosstally {
namespace {

enum class Quantity : std::uint8_t { time, length, mass, volume };

struct Unit {
  std::string_view name;
  std::string_view symbol;
  Quantity quantity;
  std::uint64_t size;  // in milliseconds, micrometres, nanograms or microlitres
};

constexpr std::uint64_t one_day = 86'400'000;
constexpr std::uint64_t one_year = one_day * 1'461 / 4;

constexpr auto units = std::to_array<Unit>({
    {"millisecond", "ms", Quantity::time, 1},
    {"second", "s", Quantity::time, 1'000},
    {"minute", "min", Quantity::time, 60'000},
    {"hour", "h", Quantity::time, 3'600'000},
    {"day", "d", Quantity::time, one_day},
    {"week", "wk", Quantity::time, 7 * one_day},
    {"month", "mo", Quantity::time, one_year / 12},
    {"year", "yr", Quantity::time, one_year},
    {"millimetre", "mm", Quantity::length, 1'000},
    {"centimetre", "cm", Quantity::length, 10'000},
    {"metre", "m", Quantity::length, 1'000'000},
    {"kilometre", "km", Quantity::length, 1'000'000'000},
    {"inch", "in", Quantity::length, 25'400},
    {"foot", "ft", Quantity::length, 304'800},
    {"mile", "mi", Quantity::length, 1'609'344'000},
    {"milligram", "mg", Quantity::mass, 1'000'000},
    {"gram", "g", Quantity::mass, 1'000'000'000},
    {"kilogram", "kg", Quantity::mass, 1'000'000'000'000},
    {"ounce", "oz", Quantity::mass, 28'349'523'125},
    {"pound", "lb", Quantity::mass, 453'592'370'000},
    {"millilitre", "mL", Quantity::volume, 1'000},
    {"litre", "L", Quantity::volume, 1'000'000},
});

// A name may be plural, American or in capitals. A symbol keeps its case, which tells mm from Mm.
const Unit* find_unit(std::string_view given) {
  const std::string name =
      replace_all(replace_all(replace_all(fold_case(given), "meter", "metre"), "liter", "litre"),
                  "feet", "foot");
  const auto found = std::ranges::find_if(units, [&](const Unit& unit) {
    return given == unit.symbol || name == unit.name || name == concat({unit.name, "s"}) ||
           name == concat({unit.name, "es"});
  });
  return found == units.end() ? nullptr : &*found;
}

}  // namespace

std::optional<Conversion> conversion_between(std::string_view from, std::string_view to) {
  if (from == to) return Conversion();
  const Unit* stored = find_unit(from);
  const Unit* wanted = find_unit(to);
  if (!stored || !wanted || stored->quantity != wanted->quantity) return {};
  const std::uint64_t common = std::gcd(stored->size, wanted->size);
  const std::uint64_t scale = stored->size / common;
  const std::uint64_t divisor = wanted->size / common;
  return Conversion{static_cast<double>(scale), static_cast<double>(divisor)};
}

}  // namespace crosstally
