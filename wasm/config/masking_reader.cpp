#include "crosstally/config/masking_reader.hpp"

namespace crosstally {

Masking read_masking(const Input& masking) {
  constexpr std::size_t highest = 1'000'000;
  if (!masking) return {};
  const std::string rounding = masking["rounding"].text_or("nearest");
  const Masking read{.below = masking["below"].whole_or(0, 2, highest),
                     .shown_as = masking["shownAs"].whole_or(0, 0, highest),
                     .round_to = masking["roundTo"].whole_or(1, 2, highest),
                     .rounds_up = rounding == "up"};
  if (rounding != "nearest" && !read.rounds_up)
    masking["rounding"].reject("must be \"nearest\" or \"up\".");
  if (masking["shownAs"] && read.below == 0) masking["shownAs"].reject("needs below beside it.");
  if (masking["rounding"] && read.round_to == 1)
    masking["rounding"].reject("needs roundTo beside it.");
  if (!read) masking.reject("must give below, roundTo or both.");
  return read;
}

}  // namespace crosstally
