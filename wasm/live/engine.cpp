#include "crosstally/live/engine.hpp"

#include "crosstally/json/parse.hpp"
#include "crosstally/live/operations.hpp"

namespace crosstally {
namespace {

Result<Caller> read_caller(std::string_view text) {
  auto json = parse_json(text, reason::invalid_config, "The identity");
  if (!json) return json.error();
  Complaint complaint{reason::invalid_config};
  const Input options(*json, "options", complaint);
  Caller caller{.identity = options["identity"] ? options["identity"].scalar() : "",
                .permissions = options["permissions"].texts(),
                .wants_updates = options["updates"].flag_or(false)};
  if (complaint.first) return *complaint.first;
  return caller;
}

}  // namespace

Engine::Engine(Config config, Host& host)
    : config_(std::move(config)),
      transport_{config_, host, std::minstd_rand(config_.seed)},
      cache_(config_.cache_bytes, config_.cache_age_ms) {
  for (std::size_t node = 0; node < config_.nodes.size(); ++node) {
    clients_.emplace_back(transport_, cache_, node);
  }
}

void Engine::start(RunId id, std::string_view operation, std::string_view request,
                   std::string_view caller_json, double now) {
  Host& host = transport_.host;
  auto job = create_job(operation, request, config_);
  if (!job) return host.reject(id, job.error());
  auto caller = read_caller(caller_json);
  if (!caller) return host.reject(id, caller.error());
  RunContext context{id, config_, host, std::move(*job), std::move(*caller)};
  if (operation == "query") context.query = request;
  if (has(request, "__")) {
    context.read_again = [this, name = std::string(operation),
                          text = std::string(request)](const Strings& whole_names) {
      config_.whole_names.insert(config_.whole_names.end(), whole_names.begin(), whole_names.end());
      sort_unique(config_.whole_names);
      return create_job(name, text, config_);
    };
  }
  runs_.emplace_back(std::move(context), clients_, now);
  advance(now);
}

void Engine::cancel(RunId id, double now) {
  runs_.remove_if([&](const Run& run) { return run.id() == id; });
  advance(now);
}

void Engine::cancel_all(double now) {
  runs_.clear();
  advance(now);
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
  advance(now);
}

void Engine::receive(Ticket ticket, const Incoming& incoming, double now,
                     const std::function<void()>& release) {
  for (NodeClient& client : clients_) {
    if (client.receive(ticket, incoming, now)) break;
  }
  release();
  advance(now);
}

void Engine::wake(double now) {
  wake_at_ = never;
  advance(now, true);
}

std::size_t Engine::calls() const {
  std::size_t calls = 0;
  for (const NodeClient& client : clients_) calls += client.queue().size();
  return calls;
}

// Snapshots wait for the timer, so replies that arrive in one burst share one.
void Engine::advance(double now, bool is_woken) {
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
  for (NodeClient& client : clients_) next = std::min(next, client.queue().send_due(now));
  // Waking early is harmless, so the timer is moved only to an earlier time, or cleared.
  if (next < wake_at_ || (next == never && wake_at_ != never)) {
    wake_at_ = next;
    transport_.host.wake_at(next);
  }
}

}  // namespace crosstally
