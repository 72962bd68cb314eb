#pragma once

#include <list>

#include "crosstally/live/run.hpp"

namespace crosstally {

// A federation. Each method is one event, after which every run goes as far as it can.
class Engine {
 public:
  Engine(Config config, Host& host) : config_(std::move(config)), exchange_(config_, host) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() = default;

  const Config& config() const { return config_; }

  // `caller` is the JSON of `{identity, permissions, updates}`, or empty.
  void start(RunId id, std::string_view operation, std::string_view request,
             std::string_view caller, double now);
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
  void forget(std::size_t node) { exchange_.end_session(node); }
  // Ends the node's back-off.
  void forgive(std::size_t node) { exchange_.state(node).backoff.reset(); }

  std::size_t cache_bytes() const { return exchange_.cache_bytes(); }
  std::size_t runs() const { return runs_.size(); }
  std::size_t flights() const { return exchange_.flights(); }

 private:
  void settle(double now, bool is_woken = false);

  Config config_;
  Exchange exchange_;
  std::list<Run> runs_;
  double wake_at_ = never;
};

}  // namespace crosstally
