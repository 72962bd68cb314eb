// A node's states in a run, its credentials, its discovery and its recovery.
#include "crosstally/live/node_run.hpp"

#include <cmath>

#include "crosstally/live/credentials.hpp"
#include "crosstally/live/guess.hpp"

namespace crosstally {
namespace {

constexpr double schema_lifetime_ms = 300'000;
// A schema this young is not asked for again, so that a repeated typo costs the nodes nothing.
constexpr double fresh_schema_ms = 1'000;
constexpr int most_amendments = 32;

}  // namespace

NodeRun::NodeRun(RunContext& run, NodeClient& client, std::size_t node)
    : run_(run), client_(client), source_(node, run.config.nodes[node], run.planning_room) {}

void NodeRun::begin(double now) {
  const std::size_t index = source_.index();
  const SessionPtr& last = client_.session();
  const bool is_same_user = last && last->identity == run_.caller.identity;
  schema_ = is_same_user && can_reuse_schema(*last, now) ? last->schema : node().declared;
  const std::vector<bool>& excluded = run_.job->excluded;
  if (!excluded.empty() && excluded[index]) return;

  enter(State::credentials, now);
  for (const std::string& permission : node().permissions) {
    if (is_among(permission, run_.caller.permissions)) continue;
    return fail({reason::permissions,
                 concat({"The node requires the permission ", quote(permission), "."})},
                now);
  }
  if (run_.config.has_headers && !node().header_names.empty()) {
    run_.host.ask_headers(run_.id, index, false);
  } else {
    open_session({}, now);
  }
}

void NodeRun::enter(State state, double now) {
  if (busy_since_ != never) took_ms_ += now - busy_since_;
  state_ = state;
  busy_since_ = is_settled() || state == State::planning ? never : now;
  deadline_ = busy_since_ + timeout_ms() - took_ms_;
}

RoundTerms NodeRun::terms(double now) const {
  return {.now = now,
          .deadline = deadline_,
          .tests_node = run_.job->tests_nodes,
          .is_second_try = source_.has_seen_contradiction(),
          .guess = guess_};
}

// What one user's answers suggest must not show in another's requests.
NodeMemory* NodeRun::memory() const {
  return session_->is_user_unknown ? nullptr : &session_->memory;
}

void NodeRun::forget_answers() {
  has_answered_ = false;
  moment_ = awaited_ = guess_ = nullptr;
  asked_.clear();
  source_.forget_questions();
  run_.held_bytes -= std::exchange(held_bytes_, 0);
}

void NodeRun::accept_headers(std::string_view json, double now) {
  if (state_ != State::credentials) return;
  auto headers = select_headers(json, node(), run_.config);
  if (headers) return open_session(std::move(*headers), now);
  run_.mistake = headers.error();
}

void NodeRun::open_session(Headers headers, double now) {
  session_ = client_.open_session(std::move(headers), run_.caller.identity);
  schema_ = can_reuse_schema(*session_, now) ? session_->schema : nullptr;
  if (schema_) return enter(State::planning, now);
  discover(State::discovery, now);
  if (state_ == State::discovery && !session_->schema) send_guess(now);
}

void NodeRun::send_guess(double now) {
  if (run_.query.empty()) return;
  if (RoundPtr sent = session_->guess.lock()) {
    // It may be of this very query, and should then outlast the run that sent it.
    if (client_.can_share(*session_, terms(now))) guess_ = std::move(sent);
    return;
  }
  auto calls =
      guess_first_calls(run_.query, run_.config, source_.index(), run_.planning_room, memory());
  guess_ = client_.send_guess(session_, std::move(calls), terms(now));
}

bool NodeRun::can_reuse_schema(const Session& session, double now) const {
  if (node().declared) return true;
  if (!session.schema || now - session.discovered_at >= schema_lifetime_ms) return false;
  if (!session.is_user_unknown) return true;
  // It may be another user's. That cannot show so long as it only lets us ask for fields, never
  // report them absent.
  const Job& job = *run_.job;
  const Vocabulary vocabulary(node(), *session.schema, run_.types);
  return !job.lists_fields &&
         std::all_of(job.mentions.begin(), job.mentions.end(),
                     [&](auto& named) { return vocabulary.find(named.first).field != nullptr; });
}

void NodeRun::discover(State state, double now) {
  has_discovered_ = true;
  enter(state, now);
  discovery_ = client_.discover(session_, terms(now));
  poll_discovery(now);
}

bool NodeRun::refresh_schema(double now) {
  if (is_out() || node().declared || has_discovered_ ||
      now - session_->discovered_at < fresh_schema_ms) {
    return false;
  }
  has_answered_ = false;
  discover(State::discovery, now);
  return true;
}

void NodeRun::poll(double now) {
  if (discovery_) poll_discovery(now);
  if (state_ == State::asking) poll_round(now);
  if (now >= deadline_) time_out(now);
}

void NodeRun::poll_discovery(double now) {
  if (!discovery_->is_over()) return;
  const RoundPtr found = std::exchange(discovery_, nullptr);
  const bool is_changed = found->schema && schema_ && *schema_ != *found->schema;
  if (state_ == State::rechecking && !is_changed) return resume_after_recheck(now);
  if (found->failure) return recover_or_fail(*found->failure, now);
  if (is_changed) {
    client_.forget_answers(*session_);
    forget_answers();
  }
  schema_ = found->schema;
  enter(State::planning, now);
}

// The fields are as they were, so the node's rejection stands.
void NodeRun::resume_after_recheck(double now) {
  discovery_ = nullptr;
  if (awaited_->failure) return fail(awaited_->failure->failure, now);
  if (asked_.empty()) return enter(State::planning, now);
  take_results(now);
}

void NodeRun::time_out(double now) {
  const std::string limit = format_number(timeout_ms());
  if (state_ == State::credentials) {
    return fail({reason::credentials,
                 concat({"The headers function gave no answer within ", limit, " ms."})},
                now);
  }
  // Later runs must not join a call that hangs.
  session_->open_rounds.clear();
  session_->discovery.reset();
  if (state_ == State::rechecking) return resume_after_recheck(now);
  const Problem problem{reason::timeout,
                        concat({"The node timed out: it did not answer within ", limit, " ms."})};
  // One request's impatience is no reason to back off.
  if (timeout_ms() == node().timeout_ms) client_.backoff().note_failure(problem, false, now);
  fail(problem, now);
}

void NodeRun::unplan(double now) {
  has_answered_ = false;
  asked_.clear();
  if (state_ == State::asking || state_ == State::idle) enter(State::planning, now);
}

void NodeRun::plan(double now) {
  problem_.reset();
  has_answered_ = false;
  asked_.clear();
  source_.restart(schema_, run_.types, memory());
  run_.job->start(source_);
  const bool has_asked = dispatch(now);
  guess_ = nullptr;
  if (has_asked) return;
  source_.end_start();
  has_answered_ = true;
  enter(State::idle, now);
}

bool NodeRun::dispatch(double now) {
  if (const MaybeProblem& problem = source_.problem()) {
    fail(*problem, now);
    return true;
  }
  const Source::Demand demand = source_.take_demand();
  if (demand == Source::Demand::nothing) return false;
  ask_round(demand, now);
  return true;
}

void NodeRun::recover_or_fail(const FailedRequest& failed, double now) {
  has_answered_ = false;
  for (const Recovery step : recoveries_for(failed)) {
    if (recover(step, now)) return;
  }
  client_.backoff().note_failure(failed.failure, failed.failure.remedy == Remedy::retry, now);
  fail(failed.failure, now);
}

// False if the step is not this run's to take, or has been used up.
bool NodeRun::recover(Recovery step, double now) {
  switch (step) {
    case Recovery::refresh_headers:
      if (!run_.config.can_refresh_headers || node().header_names.empty()) return false;
      if (std::exchange(has_refreshed_headers_, true)) return false;
      forget_answers();
      enter(State::credentials, now);
      run_.host.ask_headers(run_.id, source_.index(), true);
      return true;
    case Recovery::plan_again:
      // A round that left before the last amendment is refused too, and teaches nothing new.
      if (*schema_ != *session_->schema && ++amendments_ > most_amendments) return false;
      schema_ = session_->schema;
      enter(State::planning, now);
      return true;
    case Recovery::discover_again:
      if (node().declared || has_discovered_) return false;
      discover(State::rechecking, now);
      return true;
    default: return false;
  }
}

void NodeRun::fail(Problem problem, double now) {
  if (is_out()) return;
  const bool is_unconfirmed = state_ == State::credentials || state_ == State::discovery;
  if (is_unconfirmed && !node().declared) schema_ = nullptr;
  if (const SessionPtr& last = client_.session()) {
    problem.message = presentable(problem.message, last->headers);
  }
  if (problem.code == reason::invalid_request && !run_.mistake) run_.mistake = problem;
  problem_ = std::move(problem);
  discovery_ = nullptr;
  forget_answers();
  enter(State::failed, now);
}

NodeStatus NodeRun::status() const {
  NodeStatus status{.node = &node(),
                    .problem = problem_.value_or(Problem{}),
                    .took_ms = static_cast<Count>(std::round(took_ms_))};
  if (state_ == State::excluded) status.problem.code = reason::excluded;
  const std::string_view code = status.problem.code;
  const bool is_skipped =
      code == reason::excluded || code == reason::backed_off || code == reason::permissions;
  status.status = is_skipped ? "SKIPPED" : is_out() ? "ERROR" : has_answered() ? "OK" : "PENDING";
  if (!has_answered()) return status;

  const Job& job = *run_.job;
  status.hits = Bounds::exactly(job.hits(source_));
  // If no round was needed, the numbers follow from the node's fields alone.
  status.as_of = moment_ ? moment_->as_of : session_->discovery_date;
  for (const std::string& field : source_.lacking()) {
    const auto named = job.mentions.find(field);
    status.missing_fields.push_back(named == job.mentions.end() ? field : named->second.spelling);
    const NodeField found = source_.vocabulary().find(field);
    const Field* held = found.field ? found.field : found.misfit;
    if (held && held->near_miss && code.empty() && status.problem.message.empty()) {
      status.problem.message = held->near_miss->cause;
    }
  }
  return status;
}

}  // namespace crosstally
