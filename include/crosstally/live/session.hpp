#pragma once

#include <memory>

#include "crosstally/live/backoff.hpp"
#include "crosstally/live/host.hpp"

namespace crosstally {

// One node as one user sees it. Nothing learnt in a session is used in another.
struct Session {
  std::uint32_t id = 0;
  std::size_t node = 0;
  Headers headers;
  std::string identity;
  // Cookies may change the user unseen, so nothing can be shared between requests.
  bool is_anyones = false;

  std::shared_ptr<const Schema> schema;
  double discovered_at = 0;

  std::size_t landings = 0;  // until this changes, no slot has
  std::weak_ptr<Slot> discovery;
  ByProbe<std::weak_ptr<Slot>> in_flight;
};
using SessionPtr = std::shared_ptr<Session>;

// What is remembered of a node, whoever asks.
struct NodeState {
  enum class Get : std::uint8_t { untested, works, refused };

  SessionPtr session;
  Backoff backoff;
  Get get = Get::untested;
};

}  // namespace crosstally
