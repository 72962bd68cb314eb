#pragma once

#include <vector>

#include "crosstally/kinds/kind.hpp"

// All that is tried after a failure, and in which order. The table is in recovery.cpp.
namespace crosstally {

// A request that failed, and how.
struct FailedRequest {
  Failure failure;
  int status = 0;          // of its reply, if one was read
  bool is_silent = false;  // no reply began
};

enum class Recovery : std::uint8_t {
  // A `PendingCall` sends again.
  use_post,
  next_route,
  retry,
  test_reach,
  // The `NodeClient` replaces the call with smaller ones.
  isolate,
  // The `NodeRun` goes back to an earlier state.
  refresh_headers,
  plan_again,
  discover_again,
};

// The steps that may help, in the order to try them. Each has its own allowance, such as the node's
// `retries`. When none is left the node fails.
std::vector<Recovery> recoveries_for(const FailedRequest& failed);

}  // namespace crosstally
