#include "crosstally/kinds/opensearch/rounding.hpp"

#include <cmath>

#include "crosstally/kinds/replies.hpp"

namespace crosstally::opensearch {
namespace {

double nearest_half_float(double number) {
  constexpr int significant_bits = 11;
  constexpr int lowest_exponent = -24;
  int exponent = 0;
  std::frexp(number, &exponent);
  const double step = std::ldexp(1, std::max(exponent - significant_bits, lowest_exponent));
  return std::clamp(std::nearbyint(number / step) * step, -largest_half_float, largest_half_float);
}

}  // namespace

bool is_coarse(const Field& field) {
  const FieldNotes& notes = notes_of(field);
  return notes.rounding == Rounding::half || notes.scaling_factor > 0;
}

double stored_number(double number, const Field& field) {
  const FieldNotes& notes = notes_of(field);
  if (notes.rounding == Rounding::half) return nearest_half_float(number);
  // The server keeps the scaled number in 64 bits, and rounds a half upwards.
  const double scaled = std::clamp(number * notes.scaling_factor, -0x1p63, 0x1p63);
  return std::floor(scaled + 0.5) / notes.scaling_factor;
}

double written_number(double stored, const Field& field) {
  const Rounding rounding = notes_of(field).rounding;
  if (rounding == Rounding::none) return as_written(stored, field);
  if (stored == std::floor(stored)) return stored;
  if (rounding == Rounding::single) {
    const bool is_float = static_cast<float>(stored) == stored;
    return is_float ? as_written(stored, {.storage = Storage::float32}) : stored;
  }
  return shortest_decimal(stored, [&](double decimal) {
    // The server scales back by a multiplication, which is off in the last bit or two.
    return rounding == Rounding::half ? nearest_half_float(decimal) == stored
                                      : std::abs(decimal - stored) <= std::abs(stored) * 0x1p-51;
  });
}

}  // namespace crosstally::opensearch
