#pragma once

#include <emscripten/fetch.h>

#include <map>

#include "crosstally/live/host.hpp"

namespace crosstally {

// Requests through emscripten_fetch, which is XHR. They have no secret headers.
//
// Its callbacks only tell the page that a request has ended. The page then calls `take`, so the
// engine is never re-entered, and never runs where a trap would go unseen.
class XhrTransport {
 public:
  void send(Ticket ticket, const Outgoing& request);
  // The reply's body lasts until `close`.
  std::optional<Incoming> take(Ticket ticket) const;
  // False for a ticket that is not ours.
  bool close(Ticket ticket);

 private:
  struct Transfer {
    Ticket ticket = 0;
    std::string url;
    std::string body;  // emscripten_fetch does not copy it
    emscripten_fetch_t* fetch = nullptr;
    bool has_begun = false;
    bool is_too_large = false;
    bool has_ended = false;
  };

  static void on_end(emscripten_fetch_t* fetch);
  static void on_progress(emscripten_fetch_t* fetch);

  std::map<Ticket, Transfer> transfers_;
};

}  // namespace crosstally
