#pragma once

#include "crosstally/live/attempt.hpp"

namespace crosstally {

// One call of a round, through all its attempts.
class PendingCall {
 public:
  // A guess is `held` from its reply until a round takes it over.
  enum class State : std::uint8_t { queued, sent, held, answered, failed };

  PendingCall(Endpoint& endpoint, SessionPtr session, const RoundPtr& round, Call call,
              CallItems items);
  // Discovers the node's fields.
  PendingCall(Endpoint& endpoint, SessionPtr session, const RoundPtr& round);

  // Is sent once, and keeps whatever comes back unread.
  static PendingCall guess(Endpoint& endpoint, SessionPtr session, const RoundPtr& round,
                           Call call);

  // Whether it is one of that guess, and the very same request.
  bool has_guessed(const Round& guess, const Call& call) const;
  // Makes the guess an ordinary call of this round.
  void confirm(const RoundPtr& round, CallItems items);
  void read_held_reply(double now);

  void send();
  void abort();
  bool awaits(Ticket ticket) const;
  // Reads the reply. After a failure it may send again, or go back to the queue.
  void receive(Ticket ticket, const Incoming& incoming, double now);

  State state() const { return state_; }
  // A queued call is not to be sent before this time.
  double due_at() const { return due_at_; }
  // Only for a call that failed.
  const FailedRequest& failure() const { return *failure_; }

  // Null once nothing waits for it.
  RoundPtr round() const { return round_.lock(); }
  const SessionPtr& session() const { return session_; }
  const CallItems& items() const { return items_; }
  std::size_t searches() const { return call_.searches; }

 private:
  // The reply to a guess, or the first of a discovery's two, with a copy of its body.
  struct EarlyReply {
    Incoming incoming;
    std::string body;
  };

  void conclude(const Incoming& incoming, const std::optional<Reply>& detail, double now);
  MaybeFailure read(const Incoming& incoming, const std::optional<Reply>& detail, double now);
  bool recover(Recovery step, const FailedRequest& failed, double retry_after_ms, double now);
  bool queue_retry(const Failure& failure, double retry_after_ms, double now);

  Endpoint& endpoint_;
  SessionPtr session_;
  std::weak_ptr<Round> round_;
  Call call_;
  CallItems items_;  // none for discovery

  bool is_guess_ = false;
  State state_ = State::queued;
  double due_at_ = 0;
  Method method_ = Method::get;  // of the next attempt
  Attempt attempt_;
  std::size_t retries_ = 0;
  std::optional<FailedRequest> failure_;

  int route_ = 0;
  Attempt detail_attempt_;
  std::optional<EarlyReply> early_reply_;
};

}  // namespace crosstally
