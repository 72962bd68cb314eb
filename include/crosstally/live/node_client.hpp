#pragma once

#include "crosstally/live/call_queue.hpp"
#include "crosstally/live/round_cache.hpp"

namespace crosstally {

// The terms on which a run asks a node for a round.
struct RoundTerms {
  double now = 0;
  double deadline = 0;
  bool tests_node = false;  // go to the node, whatever is cached or backed off
  bool is_second_try = false;
  RoundPtr guess;  // the run's own, if it has one
};

// All dealings with one node, for all runs: its session, and its rounds from start to end.
class NodeClient {
 public:
  NodeClient(Transport& transport, RoundCache& cache, std::size_t node)
      : endpoint_{transport, node, transport.config.nodes[node]}, cache_(cache) {}
  NodeClient(const NodeClient&) = delete;
  NodeClient& operator=(const NodeClient&) = delete;
  ~NodeClient() = default;

  Backoff& backoff() { return endpoint_.backoff; }
  RoundCache& cache() { return cache_; }
  CallQueue& queue() { return queue_; }
  const CallQueue& queue() const { return queue_; }

  // The session that was last opened, if it has not ended.
  const SessionPtr& session() const { return session_; }
  // The session for these credentials. New ones end the session before.
  SessionPtr open_session(Headers headers, const std::string& identity);
  void end_session();
  void forget_answers(Session& session);
  // Ends the back-off, and forgets which questions failed.
  void forget_failures();

  bool can_share(const Session& session, const RoundTerms& terms) const;
  RoundPtr discover(const SessionPtr& session, const RoundTerms& terms);
  // Sends calls that a later round may take over. They are aborted once nothing holds the result.
  RoundPtr send_guess(const SessionPtr& session, std::vector<Call> calls, const RoundTerms& terms);
  // The newest round in flight that covers the questions, or null.
  static RoundPtr find_open_round(Session& session, const Questions& questions);
  // The `kept` questions are not sent: the round takes over the results that they have.
  RoundPtr start_round(const SessionPtr& session, std::shared_ptr<const Schema> schema,
                       const Questions& asked, const Questions& kept, const RoundTerms& terms);

  // False if the reply is not this node's.
  bool receive(Ticket ticket, const Incoming& incoming, double now);

 private:
  RoundPtr new_round(const Session& session, const RoundTerms& terms);
  void queue_calls(const SessionPtr& session, const RoundPtr& round, CallItems items, double now);
  PendingCall* find_guessed(const Round& guess, std::span<const Call> as_guessed,
                            const Call& planned);
  void read_held_replies(const RoundPtr& round, double now);
  void finish_if_over(const PendingCall& waiting, const RoundPtr& round, double now);
  void handle_failure(const PendingCall& call, const RoundPtr& round, double now);
  bool isolate(const PendingCall& call, const RoundPtr& round, const FailedRequest& failed,
               double now);
  void store_if_whole(const Session& session, const RoundPtr& round, double now);

  Endpoint endpoint_;
  RoundCache& cache_;
  CallQueue queue_;
  SessionPtr session_;
  std::uint64_t last_round_ = 0;
};

}  // namespace crosstally
