#include "crosstally/live/engine.hpp"

namespace crosstally {

namespace {

MaybeProblem read_caller(std::string_view text, Itinerary& itinerary) {
  if (text.empty()) return {};
  auto json = parse_json(text, reason::invalid_config, "The identity");
  if (!json) return json.error();
  Complaint complaint{reason::invalid_config};
  const Input options(*json, "options", complaint);
  if (options["identity"]) itinerary.identity = options["identity"].scalar();
  itinerary.permissions = options["permissions"].texts();
  itinerary.wants_updates = options["updates"].flag_or(false);
  return complaint.first;
}

}  // namespace

void Engine::start(RunId id, std::string_view operation, std::string_view request,
                   std::string_view caller, double now) {
  auto job = create_job(operation, request, config_);
  if (!job) return exchange_.host().reject(id, job.error());
  Itinerary itinerary{.id = id, .exchange = exchange_, .job = std::move(*job), .started_at = now};
  if (auto problem = read_caller(caller, itinerary)) return exchange_.host().reject(id, *problem);
  runs_.emplace_back(std::move(itinerary));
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
