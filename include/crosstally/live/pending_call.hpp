#pragma once

#include "crosstally/live/attempt.hpp"

namespace crosstally {

// One call of a round, through all its attempts.
class PendingCall {
 public:
  enum class State : std::uint8_t { queued, sent, answered, failed };

  PendingCall(Endpoint& endpoint, SessionPtr session, const RoundPtr& round, Call call,
              CallItems items);
  // Discovers the node's fields.
  PendingCall(Endpoint& endpoint, SessionPtr session, const RoundPtr& round);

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
  // The first of a discovery's two replies, with a copy of its body.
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
