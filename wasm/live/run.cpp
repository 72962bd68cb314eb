#include "crosstally/live/run.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"

namespace crosstally {
namespace {

// Later rounds wait this long for a slow node, as they may have to be redone when it answers.
constexpr double straggler_patience_ms = 200;
// The pause after a snapshot, which grows with its size.
constexpr double update_pause_ms = 50;
constexpr double packed_numbers_per_ms = 2'000;

}  // namespace

Run::Run(Itinerary itinerary) : itinerary_(std::move(itinerary)) {
  const std::size_t nodes = itinerary_.exchange.config().nodes.size();
  const std::size_t left_out = std::ranges::count(itinerary_.job->excluded, true);
  itinerary_.planning_room = limits::planned_bytes / (nodes - left_out);
  visits_.reserve(nodes);
  for (std::size_t node = 0; node < nodes; ++node) {
    visits_.emplace_back(itinerary_, node).begin(itinerary_.started_at);
  }
  published_progress_.assign(nodes, '.');
}

void Run::accept_headers(std::size_t node, std::string_view json, double now) {
  visits_[node].accept_headers(json, now);
}

void Run::miss_headers(std::size_t node, std::string_view cause, double now) {
  visits_[node].fail({reason::credentials, concat({"The headers function failed: ", cause})}, now);
}

bool Run::is_settled() {
  return itinerary_.visits_at(Stage::idle) + itinerary_.visits_at(Stage::failed) +
             itinerary_.visits_at(Stage::excluded) ==
         visits_.size();
}

std::vector<Source*> Run::answered() {
  std::vector<Source*> sources;
  sources.reserve(visits_.size());
  for (Visit& visit : visits_) {
    if (visit.has_answered()) sources.push_back(&visit.source());
  }
  return sources;
}

// A character for each node, which changes when a snapshot would.
std::string Run::progress() const {
  std::string marks;
  for (const Visit& visit : visits_) {
    marks += visit.stage() == Stage::failed ? 'x'
             : !visit.has_answered()        ? '.'
             : visit.stage() == Stage::idle ? '='
                                            : '-';
  }
  return marks;
}

bool Run::advance(double now) {
  for (Visit& visit : visits_) visit.poll(now);
  while (!itinerary_.mistake && step(now)) {
  }
  if (!itinerary_.mistake && is_settled()) {
    itinerary_.mistake = publish(true, now);
    if (!itinerary_.mistake) return true;
  }
  if (itinerary_.mistake) {
    itinerary_.exchange.host().reject(id(), *itinerary_.mistake);
    return true;
  }
  if (itinerary_.wants_updates && update_at_ == never && progress() != published_progress_) {
    update_at_ = std::max(now, quiet_until_);
  }
  return false;
}

// True if it changed anything.
bool Run::step(double now) {
  update_types(now);
  if (doubt_) {
    refine_at_ = never;
    // Nothing is asked until the schemas behind the doubt are this user's, and current.
    if (itinerary_.visits_at(Stage::credentials) + itinerary_.visits_at(Stage::discovery) > 0)
      return false;
    bool is_refreshing = false;
    for (Visit& visit : visits_) is_refreshing |= visit.refresh_schema(now);
    if (!is_refreshing) itinerary_.mistake = check_fields();
    return is_refreshing;
  }
  return plan_visits(now) || refine(now);
}

void Run::update_types(double now) {
  if (!std::exchange(itinerary_.has_new_schema, false)) return;
  NetworkTypes types;
  for (const auto& [name, mention] : itinerary_.job->mentions) types.try_emplace(types.end(), name);
  const Visit* last = nullptr;
  for (const Visit& visit : visits_) {
    if (!visit.schema()) continue;
    if (last && last->schema() == visit.schema() && last->node().family == visit.node().family)
      continue;
    last = &visit;
    const Vocabulary vocabulary(visit.node(), *visit.schema(), itinerary_.types);
    for (auto& [name, type] : types) {
      if (const NodeField field = vocabulary.find(name); field.field) field.add_to(type);
    }
  }
  if (types != itinerary_.types || !has_reset_job_) {
    has_reset_job_ = true;
    itinerary_.types = std::move(types);
    itinerary_.plans.clear();
    itinerary_.job->reset(itinerary_.types, visits_.size());
    for (Visit& visit : visits_) visit.unplan(now);
  }
  doubt_ = check_fields();
}

MaybeProblem Run::check_fields() const {
  if (!std::ranges::all_of(visits_, [](const Visit& visit) { return visit.schema() != nullptr; }))
    return {};
  for (const auto& [name, mention] : itinerary_.job->mentions) {
    if (itinerary_.types.find(name)->second.is_known()) continue;
    Strings known;
    for (const Visit& visit : visits_) {
      // A node that was left out has not shown its fields to this user.
      if (visit.is_out()) continue;
      for (auto& other : Vocabulary(visit.node(), *visit.schema(), itinerary_.types).names()) {
        known.push_back(std::move(other));
      }
    }
    sort_unique(known);
    const std::string advice = suggestion(name, known);
    return Problem{
        reason::unknown_field,
        concat({mention.path, " names ", quote(mention.spelling), ", a field that no node has.",
                has(mention.spelling, "__") ? replace_all(advice, ".", "__") : advice})};
  }
  return itinerary_.job->check(itinerary_.types);
}

bool Run::plan_visits(double now) {
  if (itinerary_.visits_at(Stage::planning) == 0) return false;
  for (Visit& visit : visits_) {
    if (visit.stage() == Stage::planning && !itinerary_.mistake) visit.plan(now);
  }
  is_going_ahead_ = false;
  exhausted_progress_.clear();
  return true;
}

bool Run::refine(double now) {
  const bool is_everyone = is_settled();
  if (!is_everyone) {
    if (!itinerary_.wants_updates) return false;
    const std::string marks = progress();
    if (has(marks, "-") || !has(marks, "=") || marks == exhausted_progress_) {
      refine_at_ = never;
      return false;
    }
    refine_at_ = std::min(refine_at_, now + (is_going_ahead_ ? 0 : straggler_patience_ms));
    if (now < refine_at_) return false;
    refine_at_ = never;
  }
  const MaybeProblem problem = itinerary_.job->refine(answered());
  if (is_everyone && problem) itinerary_.mistake = problem;
  bool has_asked = false;
  for (Visit& visit : visits_) {
    if (visit.has_answered()) has_asked |= visit.dispatch(now);
  }
  if (!is_everyone) {
    is_going_ahead_ = true;
    exhausted_progress_ = has_asked ? "" : progress();
    published_progress_.clear();
  }
  return has_asked;
}

MaybeProblem Run::publish(bool is_final, double now) {
  Report report;
  report.took_ms = std::round(now - itinerary_.started_at);
  report.complete = is_final && std::ranges::all_of(visits_, &Visit::is_whole);
  report.nodes.reserve(visits_.size());
  for (Visit& visit : visits_) report.nodes.push_back(visit.status());
  if (auto problem = itinerary_.job->write(answered(), report)) return problem;
  report.body["complete"] = report.complete;
  itinerary_.exchange.host().publish(id(), report, is_final);
  quiet_until_ = update_at_ + update_pause_ms +
                 static_cast<double>(report.packed.numbers().size()) / packed_numbers_per_ms;
  return {};
}

void Run::publish_update(double now) {
  if (now < update_at_) return;
  update_at_ = now;
  published_progress_ = progress();
  // What keeps a snapshot from being written may yet pass, or will reject the run at its end.
  std::ignore = publish(false, now);
  update_at_ = never;
}

double Run::next_wake() const {
  double next = std::min(update_at_, refine_at_);
  for (const Visit& visit : visits_) next = std::min(next, visit.deadline());
  return next;
}

}  // namespace crosstally
