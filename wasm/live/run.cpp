#include "crosstally/live/run.hpp"

#include <cmath>

namespace crosstally {
namespace {

using Stage = Visit::Stage;

// Later rounds wait this long for a slow node, as they may have to be redone when it answers.
constexpr double straggler_patience_ms = 200;
// The pause after a snapshot, which grows with its size.
constexpr double update_pause_ms = 50;
constexpr double packed_numbers_per_ms = 2'000;

bool is_settled(const Visit& visit) { return visit.is_out() || visit.stage() == Stage::idle; }

bool has_confirmed_schema(const Visit& visit) {
  return visit.stage() != Stage::credentials && visit.stage() != Stage::discovery;
}

}  // namespace

Run::Run(Itinerary itinerary, bool wants_updates)
    : itinerary_(std::move(itinerary)), wants_updates_(wants_updates) {
  const std::size_t nodes = itinerary_.exchange.config().nodes.size();
  for (std::size_t node = 0; node < nodes; ++node) {
    visits_.push_back(std::make_unique<Visit>(itinerary_, node));
    visits_.back()->begin(itinerary_.started_at);
  }
  published_progress_.assign(nodes, '.');
}

void Run::accept_headers(std::size_t node, std::string_view json, double now) {
  mistake_ = visits_[node]->accept_headers(json, now);
}

void Run::miss_headers(std::size_t node, std::string_view cause, double now) {
  visits_[node]->fail({reason::credentials, concat({"The headers function failed: ", cause})}, now);
}

bool Run::all_are(bool (*predicate)(const Visit&)) const {
  return std::all_of(visits_.begin(), visits_.end(),
                     [&](auto& visit) { return predicate(*visit); });
}

std::vector<Source*> Run::answered() const {
  std::vector<Source*> sources;
  for (const auto& visit : visits_) {
    if (visit->has_answered()) sources.push_back(&visit->source());
  }
  return sources;
}

// A character for each node, which changes when a snapshot would.
std::string Run::progress() const {
  std::string marks;
  for (const auto& visit : visits_) {
    marks += visit->stage() == Stage::failed ? 'x'
             : !visit->has_answered()        ? '.'
             : is_settled(*visit)            ? '='
                                             : '-';
  }
  return marks;
}

bool Run::advance(double now) {
  for (const auto& visit : visits_) visit->poll(now);
  while (!mistake_ && step(now)) {
  }
  if (!mistake_ && all_are(is_settled)) {
    mistake_ = publish(true, now);
    if (!mistake_) return true;
  }
  if (mistake_) {
    itinerary_.exchange.host().reject(id(), *mistake_);
    return true;
  }
  if (wants_updates_ && update_at_ == never && progress() != published_progress_) {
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
    if (!all_are(has_confirmed_schema)) return false;
    bool is_refreshing = false;
    for (const auto& visit : visits_) is_refreshing |= visit->refresh_schema(now);
    if (!is_refreshing) mistake_ = check_fields();
    return is_refreshing;
  }
  const bool has_moved = plan_visits(now) || refine(now);
  for (const auto& visit : visits_) {
    if (!mistake_) mistake_ = visit->callers_mistake();
  }
  return has_moved;
}

void Run::update_types(double now) {
  const bool is_first = typed_schemas_.empty();
  typed_schemas_.resize(visits_.size());
  bool is_changed = is_first;
  for (std::size_t i = 0; i < visits_.size(); ++i) {
    if (typed_schemas_[i] == visits_[i]->schema()) continue;
    typed_schemas_[i] = visits_[i]->schema();
    is_changed = true;
  }
  if (!is_changed) return;

  NetworkTypes types;
  for (const auto& [name, mention] : itinerary_.job->mentions) {
    NetworkType& type = types[name];
    for (const auto& visit : visits_) {
      if (!visit->schema()) continue;
      const NodeField field =
          Vocabulary(visit->node(), *visit->schema(), itinerary_.types).find(name);
      if (field.field) field.add_to(type);
    }
  }
  if (is_first || types != itinerary_.types) {
    itinerary_.types = std::move(types);
    itinerary_.job->reset(itinerary_.types, visits_.size());
    for (const auto& visit : visits_) visit->unplan(now);
  }
  doubt_ = check_fields();
}

Check Run::check_fields() const {
  if (!all_are([](const Visit& visit) { return visit.schema() != nullptr; })) return {};
  for (const auto& [name, mention] : itinerary_.job->mentions) {
    if (itinerary_.types.find(name)->second.is_known()) continue;
    Strings known;
    for (const auto& visit : visits_) {
      // A node that was left out has not shown its fields to this user.
      if (visit->is_out()) continue;
      for (auto& other : Vocabulary(visit->node(), *visit->schema(), itinerary_.types).names()) {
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
  bool has_planned = false;
  for (const auto& visit : visits_) {
    if (visit->stage() != Stage::planning) continue;
    visit->plan(now);
    refined_progress_.clear();
    has_planned = true;
    if (visit->callers_mistake()) break;
  }
  return has_planned;
}

bool Run::refine(double now) {
  const bool is_everyone = all_are(is_settled);
  if (!is_everyone) {
    if (!wants_updates_) return false;
    const std::string marks = progress();
    if (has(marks, "-") || !has(marks, "=") || marks == refined_progress_) {
      refine_at_ = never;
      return false;
    }
    refine_at_ =
        std::min(refine_at_, now + (refined_progress_.empty() ? straggler_patience_ms : 0));
    if (now < refine_at_) return false;
    refine_at_ = never;
  }
  const Check problem = itinerary_.job->refine(answered());
  if (is_everyone) mistake_ = problem;
  bool has_asked = false;
  for (const auto& visit : visits_) {
    if (visit->has_answered()) has_asked |= visit->dispatch(now);
  }
  if (!is_everyone) {
    refined_progress_ = has_asked ? "-" : progress();
    published_progress_.clear();
  }
  return has_asked;
}

Check Run::publish(bool is_final, double now) {
  Report report;
  report.took_ms = std::round(now - itinerary_.started_at);
  report.complete = is_final && all_are([](const Visit& visit) { return visit.is_whole(); });
  report.nodes.reserve(visits_.size());
  for (const auto& visit : visits_) report.nodes.push_back(visit->status());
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
  publish(false, now);
  update_at_ = never;
}

double Run::next_wake() const {
  double next = std::min(update_at_, refine_at_);
  for (const auto& visit : visits_) next = std::min(next, visit->deadline());
  return next;
}

}  // namespace crosstally
