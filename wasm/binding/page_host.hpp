#pragma once

#include "xhr_transport.hpp"

namespace crosstally {

// The engine's host in a page, a worker or Node.
class PageHost final : public Host {
 public:
  XhrTransport xhr;

 private:
  void ask_headers(RunId run, std::size_t node, bool refresh) override;
  void send(Ticket ticket, const Outgoing& request) override;
  void abort(Ticket ticket) override;
  void wake_at(double time) override;
  void publish(RunId run, const Report& report, bool is_final) override;
  void reject(RunId run, const Problem& problem) override;
};

// `json` is an `Arrival` of web/engine/bridge.ts.
Incoming read_arrival(std::string_view json, std::string_view body);

// The platform's URL parser.
std::optional<Url> parse_page_url(const std::string& text);

}  // namespace crosstally
