#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "crosstally/job/job.hpp"

// The engine does no I/O and reads no clock: it asks a host, and is told what happened and when.
namespace crosstally {

using RunId = std::uint32_t;
using Ticket = std::uint32_t;

// Times are milliseconds on the host's steady clock.
inline constexpr double never = std::numeric_limits<double>::infinity();

struct Header {
  std::string name;
  std::string value;

  bool operator==(const Header&) const = default;
};
using Headers = std::vector<Header>;

enum class Channel : std::uint8_t {
  xhr,       // emscripten_fetch
  fetch,     // the host's fetch, which follows no redirect if `secrets` is set
  reach,     // a request without CORS or credentials, which only shows that a server is there
  external,  // a kind outside the module: the body is a plan, or empty for discovery
};

struct Outgoing {
  Channel channel = Channel::fetch;
  std::size_t node = 0;
  std::uint32_t session = 0;  // changes with the credentials
  std::string_view url;
  std::string_view body;  // JSON, sent by POST; without one the request is a GET
  const Headers* secrets = nullptr;
  bool cookies = false;
  bool avoids_password_dialog = false;  // see web/transport/password-dialog.ts
};

enum class Fault : std::uint8_t {
  none,
  no_reply,  // offline, refused or blocked: a browser does not say which
  cut,       // the connection dropped during the reply
  too_large,
  redirect,  // refused, as the request had secrets
  thrown,    // by an external kind; the body is the message
};

struct Incoming {
  Fault fault = Fault::none;
  Reply reply;
  double retry_after_ms = 0;
  double date = 0;  // when it came, in milliseconds since 1970
};

// A host never calls the engine from within one of these.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  virtual void ask_headers(RunId run, std::size_t node, bool refresh) = 0;
  virtual void send(Ticket ticket, const Outgoing& request) = 0;
  virtual void abort(Ticket ticket) = 0;
  // Replaces the one timer. `never` clears it.
  virtual void wake_at(double time) = 0;
  virtual void publish(RunId run, const Report& report, bool is_final) = 0;
  virtual void reject(RunId run, const Problem& problem) = 0;
};

}  // namespace crosstally
