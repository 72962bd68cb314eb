#pragma once

#include "crosstally/base/input.hpp"
#include "crosstally/reply/masking.hpp"

namespace crosstally {

// Reads `{below, shownAs, roundTo, rounding}`. Absent means none.
Masking read_masking(const Input& masking);

}  // namespace crosstally
