#include "crosstally/live/backoff.hpp"

#include <cmath>

#include "crosstally/base/text.hpp"

namespace crosstally {
namespace {

constexpr int tolerated_failures = 4;
constexpr double first_pause_ms = 2'000;
constexpr double longest_pause_ms = 60'000;
constexpr double longest_requested_pause_ms = 600'000;

}  // namespace

void Backoff::note_failure(const Problem& problem, bool may_pass, double now) {
  const bool is_unwell = may_pass || problem.code == reason::timeout;
  if (!is_unwell || now < until_ || ++failures_ <= tolerated_failures) return;
  const double duration = std::ldexp(first_pause_ms, failures_ - tolerated_failures - 1);
  pause(problem, std::min(duration, longest_pause_ms), now);
}

void Backoff::pause(const Problem& problem, double duration, double now) {
  until_ = now + std::min(duration, longest_requested_pause_ms);
  last_message_ = problem.message;
}

MaybeProblem Backoff::check(double now) const {
  if (now >= until_) return {};
  return Problem{reason::backed_off,
                 concat({"The node keeps failing, and is left alone for another ",
                         format_number(std::ceil((until_ - now) / 1000)), " s. ", last_message_})};
}

}  // namespace crosstally
