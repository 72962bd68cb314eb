#include "crosstally/live/engine.hpp"

namespace crosstally {

void Engine::start(RunId id, std::string_view operation, std::string_view request,
                   std::string_view caller, double now) {
  auto job = create_job(operation, request, config_);
  if (!job) return exchange_.host().reject(id, job.error());
  auto caller_json = parse_json(caller, reason::invalid_config, "The identity");
  if (!caller_json) return exchange_.host().reject(id, caller_json.error());

  Complaint complaint{reason::invalid_config};
  const Input options(*caller_json, "options", complaint);
  Itinerary itinerary{.id = id,
                      .exchange = exchange_,
                      .job = std::move(*job),
                      .identity = options["identity"] ? options["identity"].scalar() : "",
                      .permissions = options["permissions"].texts(),
                      .started_at = now};
  if (complaint.first) return exchange_.host().reject(id, *complaint.first);
  runs_.emplace_back(std::move(itinerary), options["updates"].flag_or(false));
  settle(now);
}

void Engine::cancel(RunId id, double now) {
  runs_.remove_if([&](const Run& run) { return run.id() == id; });
  settle(now);
}

void Engine::cancel_all(double now) {
  runs_.clear();
  settle(now);
}

void Engine::give_headers(RunId id, std::size_t node, bool has_headers, std::string_view answer,
                          double now) {
  for (Run& run : runs_) {
    if (run.id() != id) continue;
    if (has_headers) {
      run.accept_headers(node, answer, now);
    } else {
      run.miss_headers(node, answer, now);
    }
  }
  settle(now);
}

void Engine::receive(Ticket ticket, const Incoming& incoming, double now,
                     const std::function<void()>& release) {
  exchange_.receive(ticket, incoming, now);
  release();
  settle(now);
}

void Engine::wake(double now) {
  wake_at_ = never;
  settle(now, true);
}

// Snapshots wait for the timer, so replies that arrive in one burst share one.
void Engine::settle(double now, bool is_woken) {
  double next = never;
  for (auto run = runs_.begin(); run != runs_.end();) {
    if (run->advance(now)) {
      run = runs_.erase(run);
      continue;
    }
    if (is_woken) run->publish_update(now);
    next = std::min(next, run->next_wake());
    ++run;
  }
  next = std::min(next, exchange_.tend(now));
  // Waking early is harmless, so the timer is moved only to an earlier time, or cleared.
  if (next < wake_at_ || (next == never && wake_at_ != never)) {
    wake_at_ = next;
    exchange_.host().wake_at(next);
  }
}

}  // namespace crosstally
