#pragma once

#include "crosstally/kinds/opensearch/notes.hpp"

// An index rounds a half_float or scaled_float. What it stores stands for the shortest decimal that
// rounds to it: 0.07 for 0.07000732421875.
namespace crosstally::opensearch {

inline constexpr double largest_half_float = 65'504;

// Whether it is known how the field rounds, so that `stored_number` applies.
bool is_coarse(const Field& field);

// What the index would store for a number.
double stored_number(double number, const Field& field);

// The decimal that a stored number of any field stands for.
double written_number(double stored, const Field& field);

}  // namespace crosstally::opensearch
