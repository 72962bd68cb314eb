#pragma once

#include <list>

#include "crosstally/live/run.hpp"

namespace crosstally {

// A federation. Each method is one event, after which every run goes as far as it can.
class Engine {
 public:
  Engine(Config config, Host& host);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() = default;

  const Config& config() const { return config_; }

  // `caller_json` is `{identity, permissions, updates}`.
  void start(RunId id, std::string_view operation, std::string_view request,
             std::string_view caller_json, double now);
  // The host is told nothing more of the run.
  void cancel(RunId id, double now);
  void cancel_all(double now);

  // `answer` is the JSON of the caller's headers or, if they could not be had, the cause.
  void give_headers(RunId id, std::size_t node, bool has_headers, std::string_view answer,
                    double now);
  // `release` is called once the body has been read, so that its memory can serve the merge.
  void receive(Ticket ticket, const Incoming& incoming, double now,
               const std::function<void()>& release);
  void wake(double now);

  // Drops the node's cached answers and fields.
  void forget(std::size_t node) { clients_[node].end_session(); }
  // Has the next run ask the node, even if it is backed off or a question failed there before.
  void retry(std::size_t node) { clients_[node].forget_failures(); }

  std::size_t cache_bytes() const { return cache_.bytes(); }
  std::size_t runs() const { return runs_.size(); }
  // Those in flight, and those that wait their turn.
  std::size_t calls() const;

 private:
  void advance(double now, bool is_woken = false);

  Config config_;
  Transport transport_;
  RoundCache cache_;
  std::deque<NodeClient> clients_;  // by node
  std::list<Run> runs_;
  double wake_at_ = never;
};

}  // namespace crosstally
