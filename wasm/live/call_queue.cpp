#include "crosstally/live/call_queue.hpp"

namespace crosstally {
namespace {

using CallState = PendingCall::State;

// A node may go on with the searches of an aborted request, so quick clicks would pile them up.
constexpr double aborted_searches_last_ms = 500;

// While a failure's cause is sought, the essential questions go first. If they fail too, the node
// is spared the rest.
bool waits_for_essentials(const PendingCall& call, const Round& round) {
  return round.added_calls > 0 && round.open_essential_calls > 0 &&
         std::ranges::all_of(call.items(), &CallItem::is_optional);
}

}  // namespace

PendingCall* CallQueue::find(const std::function<bool(const PendingCall&)>& is_wanted) {
  const auto found = std::ranges::find_if(calls_, is_wanted);
  return found == calls_.end() ? nullptr : &*found;
}

PendingCall CallQueue::take(const PendingCall& call) {
  const auto place =
      std::ranges::find_if(calls_, [&](const PendingCall& each) { return &each == &call; });
  PendingCall taken = std::move(*place);
  calls_.erase(place);
  return taken;
}

void CallQueue::abort_unwanted(double now) {
  while (!aborted_.empty() && aborted_.front().counts_until <= now) aborted_.pop_front();
  for (auto call = calls_.begin(); call != calls_.end();) {
    if (const RoundPtr round = call->round(); round && !round->failure) {
      ++call;
      continue;
    }
    if (call->state() == CallState::sent) {
      call->abort();
      aborted_.push_back({call->searches(), now + aborted_searches_last_ms});
    }
    call = calls_.erase(call);
  }
}

// The round that has sent the fewest calls goes first, so a click never waits out a long histogram.
PendingCall* CallQueue::next_due(double now) {
  PendingCall* next = nullptr;
  for (PendingCall& call : calls_) {
    if (call.state() != CallState::queued || call.due_at() > now) continue;
    const RoundPtr round = call.round();
    if (waits_for_essentials(call, *round)) continue;
    if (!next || round->sent_calls < next->round()->sent_calls) next = &call;
  }
  return next;
}

double CallQueue::send_due(double now) {
  if (calls_.empty()) return never;
  abort_unwanted(now);
  std::size_t searches = 0;
  double wake_at = never;
  for (const Aborted& aborted : aborted_) searches += aborted.searches;
  for (const PendingCall& call : calls_) {
    if (call.state() == CallState::sent) searches += call.searches();
    if (call.due_at() > now) wake_at = std::min(wake_at, call.due_at());
  }
  while (PendingCall* call = next_due(now)) {
    // A call that is over the bound by itself goes alone.
    if (searches > 0 && searches + call->searches() > most_searches) {
      return aborted_.empty() ? wake_at : std::min(wake_at, aborted_.front().counts_until);
    }
    searches += call->searches();
    ++call->round()->sent_calls;
    call->send();
  }
  return wake_at;
}

}  // namespace crosstally
