#pragma once

#include <list>

#include "crosstally/live/answer_cache.hpp"
#include "crosstally/live/flight.hpp"

namespace crosstally {

// How urgently one request wants something from a node.
struct Errand {
  double now = 0;
  double deadline = 0;
  bool is_test = false;  // go to the node, whatever is cached or backed off
};

// Gets questions answered: from the cache, from a call already in flight, or by a new one.
class Exchange {
 public:
  Exchange(const Config& config, Host& host);

  const Config& config() const { return airspace_.config; }
  Host& host() const { return airspace_.host; }
  NodeState& state(std::size_t node) { return airspace_.nodes[node]; }
  std::size_t cache_bytes() const { return cache_.bytes(); }
  std::size_t flights() const { return flights_.size(); }

  // The node's session for these credentials. New ones end the session before.
  SessionPtr open_session(std::size_t node, Headers headers, const std::string& identity);
  void end_session(std::size_t node);
  void forget_answers(const Session& session);

  SlotPtr discover(const SessionPtr& session, const Errand& errand);
  // Gives a slot to each question that has none.
  void ask(const SessionPtr& session, SharedPlan& plan, std::span<Question* const> questions,
           const Errand& errand);

  void receive(Ticket ticket, const Incoming& incoming, double now);
  // Aborts the calls that nobody waits for, and retries those that are due. Says when the next is.
  double tend(double now);

 private:
  bool can_share(const Session& session) const;
  SlotPtr find_shared(Session& session, const ProbeKey& key, double now);
  MaybeProblem refusal(const Session& session, const Errand& errand);
  void launch(const SessionPtr& session, SharedPlan& plan, std::span<Question* const> questions,
              const Errand& errand);
  void retire(const Flight& flight, double now);

  Airspace airspace_;
  AnswerCache cache_;
  std::list<Flight> flights_;
  std::uint32_t last_session_ = 0;
};

}  // namespace crosstally
