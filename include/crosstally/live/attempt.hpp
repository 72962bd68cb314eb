#pragma once

#include <random>

#include "crosstally/live/backoff.hpp"
#include "crosstally/live/session.hpp"

// One HTTP request: how it is sent, and what it means when no reply can be read.
namespace crosstally {

// What the requests to all nodes share.
struct Transport {
  const Config& config;
  Host& host;
  std::minstd_rand random;
  Ticket last_ticket = 0;
  std::uint32_t last_session = 0;
};

// The way to one node, and what is known of it whoever asks.
struct Endpoint {
  enum class Get : std::uint8_t { untested, works, refused };

  Transport& transport;
  std::size_t index;
  const NodeConfig& node;
  Backoff backoff;
  Get get = Get::untested;

  // Whether the browser may withhold a reply for CORS, in a way that `Method::reach` can show.
  bool is_cross_origin() const;
};

enum class Method : std::uint8_t {
  as_written,  // a POST, or a GET if the call has no body
  get,         // the kind's GET in place of a POST, which spares the CORS preflight
  reach,       // only shows whether a server is there
};

struct Attempt {
  Ticket ticket = 0;  // 0 once it is over
  Method method = Method::as_written;
};

// `Method::get` gives way to `as_written` where it would spare nothing, or is not allowed.
Attempt send_attempt(const Endpoint& endpoint, const Session& session, const Call& call,
                     Method method);

// Why the attempt has no reply to read, if it has none.
MaybeFailure transport_failure(const Endpoint& endpoint, const Session& session, Method method,
                               const Incoming& incoming);

}  // namespace crosstally
