#pragma once

#include <memory>
#include <set>

#include "crosstally/live/host.hpp"
#include "crosstally/live/round.hpp"

namespace crosstally {

// One node as one user sees it. Nothing learnt in a session is used in another.
struct Session {
  std::uint32_t id = 0;
  Headers headers;
  std::string identity;
  // The node gets cookies and the caller names no identity, so the user may change unseen. Runs
  // then share no request or answer.
  bool is_user_unknown = false;

  std::shared_ptr<const Schema> schema;
  double discovered_at = 0;
  std::optional<double> discovery_date;

  NodeMemory memory;

  // What other runs may join.
  std::weak_ptr<Round> discovery;
  std::vector<std::weak_ptr<Round>> open_rounds;

  std::weak_ptr<Round> guess;  // one at a time

  // The measures of fields that failed when last asked for. They go in calls of their own.
  std::set<std::string> failing_measures;
};
using SessionPtr = std::shared_ptr<Session>;

}  // namespace crosstally
