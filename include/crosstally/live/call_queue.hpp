#pragma once

#include <list>

#include "crosstally/live/pending_call.hpp"

namespace crosstally {

// The calls to one node, from all runs. It sends only as many at once as the node can bear.
class CallQueue {
 public:
  // OpenSearch queues a task for each shard of each search, and rejects those past 1,000. Its
  // other clients then get wrong totals. An ordinary click needs about 20 searches.
  static constexpr std::size_t most_searches = 40;

  void add(PendingCall call) { calls_.push_back(std::move(call)); }
  std::size_t size() const { return calls_.size(); }

  // The first such call, or null.
  PendingCall* find(const std::function<bool(const PendingCall&)>& is_wanted);
  PendingCall take(const PendingCall& call);

  // Aborts the calls that nobody waits for, and sends those that fit. Says when to call again.
  double send_due(double now);

 private:
  struct Aborted {
    std::size_t searches;
    double counts_until;
  };

  void abort_unwanted(double now);
  PendingCall* next_due(double now);

  std::list<PendingCall> calls_;
  std::list<Aborted> aborted_;
};

}  // namespace crosstally
