// An engine on a fake host, whose clock moves and whose nodes answer only when a test says so.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <random>

#include "crosstally/live/engine.hpp"
#include "fake_host.hpp"
#include "plan_text.hpp"

// Catch would take any Json for a list, and print a number as a list of itself without end.
template <>
struct Catch::StringMaker<crosstally::Json> {
  static std::string convert(const crosstally::Json& json) { return crosstally::dump(json); }
};

namespace crosstally::testing {

inline Json json(std::string_view text) { return Json::parse(text); }

// The body of a node's 200 reply to a request.
using Responder = std::function<std::string(const Sent&)>;

class TestEngine {
 public:
  FakeHost host;
  double now = 1'000;

  // `options` are those of `createFederation`, with the loader's facts under `host`.
  explicit TestEngine(const Json& options, const std::function<void(Config&)>& adjust = {}) {
    auto config = read_config(dump(options), parse_test_url);
    if (!config) FAIL(config.error().message);
    if (adjust) adjust(*config);
    for (const NodeConfig& node : config->nodes) host.node_ids.push_back(node.id);
    engine_ = std::make_unique<Engine>(std::move(*config), host);
  }

  Engine& engine() { return *engine_; }
  // The wall clock, which has another origin than `now`.
  double date() const { return 1.8e12 + now; }
  RunId last_run() const { return last_run_; }

  // `caller` is `{identity, permissions, updates}`. The outcome fills in as the run goes on.
  const Outcome& start(std::string_view operation, const Json& request,
                       const Json& caller = Json::object()) {
    engine_->start(++last_run_, operation, dump(request), dump(caller), now);
    return host.outcomes[last_run_];
  }

  // The node's oldest pending request.
  Sent request_to(std::size_t node) const {
    const auto found = std::find_if(host.pending.begin(), host.pending.end(),
                                    [&](const Sent& sent) { return sent.node == node; });
    REQUIRE(found != host.pending.end());
    return *found;
  }

  void deliver(Ticket ticket, Incoming incoming) {
    host.forget(ticket);
    incoming.date = date();
    engine_->receive(ticket, incoming, now, [] {});
  }

  // Answers the node's oldest pending request.
  void reply(std::size_t node, std::string_view body, int status = 200) {
    deliver(request_to(node).ticket, {.reply = {status, body}});
  }

  // Answers requests until none is pending: oldest first, or in a random order.
  void serve(const Responder& respond, std::mt19937* shuffle = nullptr) {
    while (!host.pending.empty()) {
      const Sent sent = host.pending[shuffle ? (*shuffle)() % host.pending.size() : 0];
      const std::string body = respond(sent);
      deliver(sent.ticket, {.reply = {200, body}});
    }
  }

  // Answers every pending call of the `headers` option.
  void give_headers(const Json& headers) {
    for (const HeadersWanted& wanted : std::exchange(host.headers_wanted, {})) {
      engine_->give_headers(wanted.run, wanted.node, true, dump(headers), now);
    }
  }

  // Moves the clock, firing the timer whenever it falls due.
  void wait(double ms) {
    const double end = now + ms;
    while (host.timer <= end) {
      now = std::max(now, std::exchange(host.timer, never));
      engine_->wake(now);
    }
    now = end;
  }

 private:
  std::unique_ptr<Engine> engine_;
  RunId last_run_ = 0;
};

}  // namespace crosstally::testing
