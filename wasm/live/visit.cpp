#include "crosstally/live/visit.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"
#include "crosstally/live/credentials.hpp"

namespace crosstally {
namespace {

constexpr double schema_lifetime_ms = 300'000;
// A schema this young is not asked for again, so that a repeated typo costs the nodes nothing.
constexpr double fresh_schema_ms = 1'000;
constexpr int most_amendments = 32;

}  // namespace

Visit::Visit(Itinerary& itinerary, std::size_t node)
    : itinerary_(itinerary),
      source_(node, itinerary.exchange.config().nodes[node], itinerary.planning_room) {
  ++itinerary_.visits_at(stage_);
}

void Visit::begin(double now) {
  const std::size_t index = source_.index();
  const SessionPtr& last = exchange().state(index).session;
  const bool is_same_user = last && last->identity == itinerary_.identity;
  schema_ = is_same_user && can_reuse_schema(*last, now) ? last->schema : node().declared;
  const std::vector<bool>& excluded = itinerary_.job->excluded;
  if (!excluded.empty() && excluded[index]) return;

  enter(Stage::credentials, now);
  for (const std::string& permission : node().permissions) {
    if (is_among(permission, itinerary_.permissions)) continue;
    return fail({reason::permissions,
                 concat({"The node requires the permission ", quote(permission), "."})},
                now);
  }
  if (exchange().config().has_headers && !node().header_names.empty()) {
    exchange().host().ask_headers(itinerary_.id, index, false);
  } else {
    open({}, now);
  }
}

void Visit::enter(Stage stage, double now) {
  if (busy_since_ != never) took_ms_ += now - busy_since_;
  const bool is_waiting =
      stage == Stage::credentials || stage == Stage::discovery || stage == Stage::asking;
  busy_since_ = is_waiting ? now : never;
  deadline_ = busy_since_ + timeout_ms() - took_ms_;
  --itinerary_.visits_at(std::exchange(stage_, stage));
  ++itinerary_.visits_at(stage);
}

void Visit::use_schema(SchemaPtr schema) {
  itinerary_.has_new_schema |= schema != schema_;
  schema_ = std::move(schema);
}

void Visit::accept_headers(std::string_view json, double now) {
  if (stage_ != Stage::credentials) return;
  auto headers = select_headers(json, node(), exchange().config());
  if (headers) return open(std::move(*headers), now);
  itinerary_.mistake = headers.error();
}

void Visit::open(Headers headers, double now) {
  session_ = exchange().open_session(source_.index(), std::move(headers), itinerary_.identity);
  source_.forget_answers();
  if (can_reuse_schema(*session_, now)) {
    use_schema(session_->schema);
    return enter(Stage::planning, now);
  }
  use_schema(nullptr);
  discover(now);
}

bool Visit::can_reuse_schema(const Session& session, double now) const {
  if (node().declared) return true;
  if (!session.schema || now - session.discovered_at >= schema_lifetime_ms) return false;
  if (!session.is_anyones) return true;
  // It may be another user's. That cannot show so long as it only lets us ask for fields, never
  // report them absent.
  const Job& job = *itinerary_.job;
  const Vocabulary vocabulary(node(), *session.schema, itinerary_.types);
  return !job.lists_fields &&
         std::all_of(job.mentions.begin(), job.mentions.end(),
                     [&](auto& named) { return vocabulary.find(named.first).field != nullptr; });
}

void Visit::discover(double now) {
  has_discovered_ = true;
  has_answered_ = false;
  enter(Stage::discovery, now);
  discovery_ = exchange().discover(session_, errand(now));
  poll_discovery(now);
}

bool Visit::refresh_schema(double now) {
  if (is_out() || node().declared || has_discovered_ ||
      now - session_->discovered_at < fresh_schema_ms) {
    return false;
  }
  discover(now);
  return true;
}

void Visit::take_in(double now) {
  if (stage_ == Stage::discovery) poll_discovery(now);
  if (stage_ == Stage::asking && seen_landings_ != session_->landings) poll_questions(now);
  if (now < deadline()) return;
  const std::string limit = format_number(timeout_ms());
  if (stage_ == Stage::credentials) {
    return fail({reason::credentials,
                 concat({"The headers function gave no answer within ", limit, " ms."})},
                now);
  }
  // Later requests must not join a call that hangs.
  session_->in_flight.clear();
  session_->discovery.reset();
  recover(Problem{reason::timeout,
                  concat({"The node timed out: it did not answer within ", limit, " ms."})},
          now);
}

void Visit::poll_discovery(double now) {
  if (discovery_->is_pending()) return;
  const SlotPtr outcome = std::exchange(discovery_, nullptr);
  const bool is_changed = outcome->schema && (!schema_ || *schema_ != *outcome->schema);
  if (rejection_ && !is_changed) return fail(*rejection_, now);
  rejection_.reset();
  if (outcome->failure) return recover(*outcome->failure, now);
  if (is_changed && schema_) {
    exchange().forget_answers(*session_);
    source_.forget_answers();
  }
  use_schema(outcome->schema);
  enter(Stage::planning, now);
}

void Visit::unplan(double now) {
  has_answered_ = false;
  if (stage_ == Stage::asking || stage_ == Stage::idle) enter(Stage::planning, now);
}

void Visit::plan(double now) {
  problem_.reset();
  std::weak_ptr<SharedPlan>& known = itinerary_.plans[{node().family, schema_.get()}];
  std::shared_ptr<SharedPlan> shared = known.lock();
  if (!shared) known = shared = std::make_shared<SharedPlan>(node(), schema_, itinerary_.types);
  source_.restart(std::move(shared));
  itinerary_.job->start(source_);
  if (dispatch(now)) return;
  has_answered_ = true;
  enter(Stage::idle, now);
}

bool Visit::dispatch(double now) {
  if (const MaybeProblem& problem = source_.problem()) {
    fail(*problem, now);
    return true;
  }
  if (source_.awaited().empty()) return false;
  enter(Stage::asking, now);
  exchange().ask(session_, *source_.plan(), source_.awaited(), errand(now));
  poll_questions(now);
  return true;
}

void Visit::poll_questions(double now) {
  seen_landings_ = session_->landings;
  const std::vector<Question*>& awaited = source_.awaited();
  bool is_pending = false;
  for (const Question* question : awaited) {
    if (const auto& failure = question->slot->failure) return recover(*failure, now);
    is_pending |= question->slot->is_pending();
  }
  if (is_pending) return;

  std::size_t bytes = 0;
  for (const Question* question : awaited) {
    bytes += question->answer()->bytes();
    if (!problem_) problem_ = question->answer()->caveat;
  }
  if (itinerary_.held_bytes + bytes > limits::held_bytes) {
    return fail({reason::too_large, concat({"The nodes' answers together pass the limit of ",
                                            format_count(limits::held_bytes >> 20),
                                            " MiB. Ask for fewer fields, or use top."})},
                now);
  }
  itinerary_.held_bytes += bytes;
  source_.stop_waiting();
  has_answered_ = true;
  enter(Stage::idle, now);
}

void Visit::recover(Failure failure, double now) {
  has_answered_ = false;
  if (failure.code == reason::unauthorized && exchange().config().can_refresh_headers &&
      !node().header_names.empty() && !std::exchange(has_refreshed_headers_, true)) {
    source_.forget_answers();
    enter(Stage::credentials, now);
    return exchange().host().ask_headers(itinerary_.id, source_.index(), true);
  }
  // Calls that left before an amendment are refused one by one, and teach nothing new.
  if (failure.remedy == Remedy::amend &&
      (*schema_ == *session_->schema || ++amendments_ <= most_amendments)) {
    use_schema(session_->schema);
    return enter(Stage::planning, now);
  }
  // The node may have dropped or retyped a field since we last looked.
  if (failure.code == reason::rejected && !node().declared && !has_discovered_) {
    rejection_ = failure;
    return discover(now);
  }
  // One request's impatience is no reason to back off.
  if (failure.code == reason::timeout && timeout_ms() < node().timeout_ms)
    return fail(std::move(failure), now);
  exchange()
      .state(source_.index())
      .backoff.note_failure(failure, failure.remedy == Remedy::retry, now);
  fail(std::move(failure), now);
}

void Visit::fail(Problem problem, double now) {
  if (is_out()) return;
  const bool is_unconfirmed = stage_ == Stage::credentials || stage_ == Stage::discovery;
  if (is_unconfirmed && !node().declared) use_schema(nullptr);
  if (const SessionPtr& last = exchange().state(source_.index()).session) {
    problem.message = presentable(problem.message, last->headers);
  }
  if (problem.code == reason::invalid_request && !itinerary_.mistake) itinerary_.mistake = problem;
  problem_ = std::move(problem);
  discovery_ = nullptr;
  source_.forget_answers();
  enter(Stage::failed, now);
}

NodeStatus Visit::status() const {
  NodeStatus status{.node = &node(),
                    .problem = problem_.value_or(Problem{}),
                    .took_ms = static_cast<Count>(std::round(took_ms_))};
  if (stage_ == Stage::excluded) status.problem.code = reason::excluded;
  const std::string_view code = status.problem.code;
  const bool is_skipped =
      code == reason::excluded || code == reason::backed_off || code == reason::permissions;
  status.status = is_skipped ? "SKIPPED" : is_out() ? "ERROR" : has_answered() ? "OK" : "PENDING";
  if (!has_answered()) return status;

  const Job& job = *itinerary_.job;
  status.hits = Bounds::exactly(job.hits(source_));
  for (const std::string& field : source_.lacking()) {
    const auto named = job.mentions.find(field);
    status.missing_fields.push_back(named == job.mentions.end() ? field : named->second.spelling);
  }
  return status;
}

}  // namespace crosstally
