#include "crosstally/live/pending_call.hpp"

#include <cmath>

#include "crosstally/live/credentials.hpp"
#include "crosstally/live/reply_reading.hpp"

namespace crosstally {
namespace {

constexpr double first_retry_ms = 100;

Reply readable_reply(const Incoming& incoming) {
  return incoming.fault == Fault::none ? incoming.reply : Reply{};
}

}  // namespace

PendingCall::PendingCall(Endpoint& endpoint, SessionPtr session, const RoundPtr& round, Call call,
                         CallItems items)
    : endpoint_(endpoint),
      session_(std::move(session)),
      round_(round),
      call_(std::move(call)),
      items_(std::move(items)) {}

PendingCall::PendingCall(Endpoint& endpoint, SessionPtr session, const RoundPtr& round)
    : PendingCall(endpoint, std::move(session), round, endpoint.node.kind->discover(0), {}) {}

PendingCall PendingCall::guess(Endpoint& endpoint, SessionPtr session, const RoundPtr& round,
                               Call call) {
  PendingCall guessed(endpoint, std::move(session), round, std::move(call), {});
  guessed.is_guess_ = true;
  return guessed;
}

bool PendingCall::has_guessed(const Round& guess, const Call& call) const {
  return round().get() == &guess && call.url == call_.url && call.body == call_.body;
}

void PendingCall::confirm(const RoundPtr& round, CallItems items) {
  is_guess_ = false;
  round_ = round;
  items_ = std::move(items);
}

void PendingCall::read_held_reply(double now) {
  EarlyReply held = *std::exchange(early_reply_, {});
  held.incoming.reply.body = held.body;
  conclude(held.incoming, {}, now);
}

void PendingCall::send() {
  state_ = State::sent;
  attempt_ = send_attempt(endpoint_, *session_, call_, method_);
  if (!items_.empty() || is_guess_ || method_ == Method::reach) return;
  const Call detail{.url = endpoint_.node.kind->detail_url(route_)};
  if (detail.url.empty()) return;
  detail_attempt_ = send_attempt(endpoint_, *session_, detail, Method::as_written);
}

void PendingCall::abort() {
  for (Attempt* attempt : {&attempt_, &detail_attempt_}) {
    if (attempt->ticket != 0) endpoint_.transport.host.abort(std::exchange(attempt->ticket, 0));
  }
}

bool PendingCall::awaits(Ticket ticket) const {
  return ticket == attempt_.ticket || ticket == detail_attempt_.ticket;
}

void PendingCall::receive(Ticket ticket, const Incoming& incoming, double now) {
  const bool is_detail = ticket == detail_attempt_.ticket;
  (is_detail ? detail_attempt_ : attempt_).ticket = 0;
  if (is_guess_) state_ = State::held;
  if (is_guess_ || attempt_.ticket != 0 || detail_attempt_.ticket != 0) {
    early_reply_ = {incoming, std::string(incoming.reply.body)};
    return;
  }
  if (!early_reply_) return conclude(incoming, {}, now);

  EarlyReply early = *std::exchange(early_reply_, {});
  early.incoming.reply.body = early.body;
  conclude(is_detail ? early.incoming : incoming,
           readable_reply(is_detail ? incoming : early.incoming), now);
}

void PendingCall::conclude(const Incoming& incoming, const std::optional<Reply>& detail,
                           double now) {
  MaybeFailure failure = transport_failure(endpoint_, *session_, attempt_.method, incoming);
  if (!failure) failure = read(incoming, detail, now);
  if (!failure) {
    state_ = State::answered;
    endpoint_.backoff.reset();
    if (attempt_.method == Method::get) endpoint_.get = Endpoint::Get::works;
    if (method_ == Method::as_written && endpoint_.get == Endpoint::Get::untested) {
      endpoint_.get = Endpoint::Get::refused;
    }
    return;
  }

  failure->message = presentable(failure->message, session_->headers);
  FailedRequest failed{.failure = std::move(*failure),
                       .status = readable_reply(incoming).status,
                       .is_silent = incoming.fault == Fault::no_reply};
  // The test of reach only names the cause of a failure that already stands.
  if (attempt_.method != Method::reach) {
    for (const Recovery step : recoveries_for(failed)) {
      if (recover(step, failed, incoming.retry_after_ms, now)) return;
    }
  }
  state_ = State::failed;
  failure_ = std::move(failed);
}

MaybeFailure PendingCall::read(const Incoming& incoming, const std::optional<Reply>& detail,
                               double now) {
  const RoundPtr own = round();
  if (items_.empty()) {
    auto schema = read_discovery(endpoint_.node, route_, incoming.reply, detail);
    if (!schema) return std::move(schema.error());
    own->schema = session_->schema = std::make_shared<const Schema>(std::move(*schema));
    session_->discovered_at = now;
    session_->discovery_date = incoming.date;
  } else if (auto failure =
                 read_results(endpoint_.node, *own->schema, *session_, items_, incoming.reply)) {
    return failure;
  }
  own->as_of = incoming.date;
  return {};
}

// False if the step is not this call's to take, or has been used up.
bool PendingCall::recover(Recovery step, const FailedRequest& failed, double retry_after_ms,
                          double now) {
  switch (step) {
    case Recovery::use_post: {
      const bool is_too_long = failed.status == 414 || failed.status == 431;
      if (attempt_.method != Method::get) return false;
      if (endpoint_.get == Endpoint::Get::works && !is_too_long) return false;
      method_ = Method::as_written;
      break;
    }
    case Recovery::next_route:
      call_ = endpoint_.node.kind->discover(++route_);
      method_ = Method::get;
      break;
    case Recovery::retry: return queue_retry(failed.failure, retry_after_ms, now);
    case Recovery::test_reach:
      if (!endpoint_.is_cross_origin()) return false;
      method_ = Method::reach;
      break;
    default: return false;
  }
  send();
  return true;
}

bool PendingCall::queue_retry(const Failure& failure, double retry_after_ms, double now) {
  const double jitter = 0.5 + static_cast<double>(endpoint_.transport.random() % 1024) / 1024;
  const double pause = std::ldexp(first_retry_ms, static_cast<int>(retries_)) * jitter;
  const double next = now + retry_after_ms + pause;
  if (retries_ >= endpoint_.node.retries || next >= round()->deadline) {
    if (retry_after_ms > 0) endpoint_.backoff.pause(failure, retry_after_ms, now);
    return false;
  }
  ++retries_;
  state_ = State::queued;
  due_at_ = next;
  return true;
}

}  // namespace crosstally
