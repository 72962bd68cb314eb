#pragma once

#include "crosstally/base/result.hpp"

namespace crosstally {

// Spares a node that keeps failing, and lets it back in by itself.
class Backoff {
 public:
  // Once for each request that the node failed. Only faults of its health count.
  void note_failure(const Problem& problem, bool may_pass, double now);
  // The node itself asked to be left alone.
  void pause(const Problem& problem, double duration, double now);
  void reset() { *this = {}; }

  // Why the node is not to be asked now.
  MaybeProblem check(double now) const;

 private:
  int failures_ = 0;
  double until_ = 0;
  std::string last_message_;
};

}  // namespace crosstally
