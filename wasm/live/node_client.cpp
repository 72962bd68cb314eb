#include "crosstally/live/node_client.hpp"

#include "crosstally/live/credentials.hpp"

namespace crosstally {
namespace {

// A failed call's optional questions are asked again in this many groups. One bad question among
// 16 is then found in two round trips.
constexpr std::size_t groups_of_a_split = 4;
// Past this many calls added to a round, the optional questions of a failed call fail together.
constexpr std::size_t most_added_calls = 64;

// What a probe asks of a field, whatever its filter. Empty for a count.
std::string measure_key(const Probe& probe) {
  if (probe.field.empty()) return {};
  return concat({format_count(static_cast<Count>(probe.measure)), " ", format_count(probe.limit),
                 " ", probe.only.empty() ? "all " : "some ", probe.field});
}

bool has_essential(const CallItems& items) {
  return !std::ranges::all_of(items, &CallItem::is_optional);
}

void fail_items(std::span<const CallItem> items, const Problem& problem, double now) {
  for (const CallItem& item : items) *item.result = {.failure = problem, .failed_at = now};
}

// Applies what a node's refusal taught to the session's schema.
void amend_schema(Session& session, const Schema& asked_with, Failure& failure) {
  Schema amended = asked_with;
  failure.amendment(amended);
  if (amended == asked_with) {
    // Asking again in the same way would only be refused again.
    failure.remedy = Remedy::none;
    return;
  }
  amended = *session.schema;
  failure.amendment(amended);
  session.schema = std::make_shared<const Schema>(std::move(amended));
}

}  // namespace

SessionPtr NodeClient::open_session(Headers headers, const std::string& identity) {
  const NodeConfig& node = endpoint_.node;
  // An external kind may hold a user's records for as long as the session lasts.
  if (session_ && session_->headers == headers && session_->identity == identity &&
      !(session_->is_user_unknown && node.can.external)) {
    return session_;
  }
  end_session();
  session_ = std::make_shared<Session>(
      Session{.id = ++endpoint_.transport.last_session,
              .headers = std::move(headers),
              .identity = identity,
              .is_user_unknown = node.may_receive_cookies && identity.empty(),
              .schema = node.declared});
  return session_;
}

void NodeClient::end_session() {
  if (const SessionPtr ended = std::exchange(session_, nullptr)) forget_answers(*ended);
}

void NodeClient::forget_answers(Session& session) {
  cache_.forget(session.id);
  session.failing_measures.clear();
  session.memory = {};
  for (const auto& open : std::exchange(session.open_rounds, {})) {
    if (const RoundPtr round = open.lock()) round->is_shared = false;
  }
}

void NodeClient::forget_failures() {
  backoff().reset();
  if (session_) cache_.forget_failures(session_->id);
}

bool NodeClient::can_share(const Session& session, const RoundTerms& terms) const {
  return endpoint_.transport.config.cache_bytes > 0 && !session.is_user_unknown &&
         !terms.tests_node;
}

// It has failed already if the node must not be asked.
RoundPtr NodeClient::new_round(const Session& session, const RoundTerms& terms) {
  auto round = std::make_shared<Round>(Round{
      .number = ++last_round_, .is_second_try = terms.is_second_try, .deadline = terms.deadline});
  MaybeProblem refusal = check_route(endpoint_.node, session.headers, endpoint_.transport.config);
  if (!refusal && !terms.tests_node) refusal = backoff().check(terms.now);
  if (refusal) round->failure = {std::move(*refusal)};
  return round;
}

RoundPtr NodeClient::discover(const SessionPtr& session, const RoundTerms& terms) {
  RoundPtr round = session->is_user_unknown ? nullptr : session->discovery.lock();
  if (round && !round->is_over()) {
    round->deadline = std::max(round->deadline, terms.deadline);
    return round;
  }
  round = new_round(*session, terms);
  if (round->failure) return round;
  session->discovery = round;
  ++round->open_calls;
  queue_.add({endpoint_, session, round});
  return round;
}

RoundPtr NodeClient::send_guess(const SessionPtr& session, std::vector<Call> calls,
                                const RoundTerms& terms) {
  RoundPtr round = new_round(*session, terms);
  if (round->failure || calls.empty()) return nullptr;
  session->guess = round;
  for (Call& call : calls)
    queue_.add(PendingCall::guess(endpoint_, session, round, std::move(call)));
  return round;
}

RoundPtr NodeClient::find_open_round(Session& session, const Questions& questions) {
  std::erase_if(session.open_rounds, [](const std::weak_ptr<Round>& open) {
    return open.expired() || open.lock()->is_over();
  });
  for (auto open = session.open_rounds.rbegin(); open != session.open_rounds.rend(); ++open) {
    if (RoundPtr round = open->lock(); round->covers(questions)) return round;
  }
  return nullptr;
}

RoundPtr NodeClient::start_round(const SessionPtr& session, std::shared_ptr<const Schema> schema,
                                 const Questions& asked, const Questions& kept,
                                 const RoundTerms& terms) {
  RoundPtr round = new_round(*session, terms);
  if (round->failure) return round;
  round->schema = std::move(schema);
  round->guess = terms.guess;
  round->is_shared = can_share(*session, terms);
  if (round->is_shared) session->open_rounds.emplace_back(round);
  for (const Question* question : kept) round->results.emplace(question->key, question->result);

  std::vector<CallItems> groups(1);
  for (const Question* question : asked) {
    const bool is_doubtful = question->is_optional && !session->failing_measures.empty() &&
                             session->failing_measures.contains(measure_key(question->probe));
    QuestionResultPtr result = question->is_optional && round->is_shared
                                   ? cache_.find_failure(session->id, question->key, terms.now)
                                   : nullptr;
    if (!result) {
      result = std::make_shared<QuestionResult>();
      CallItems& group = is_doubtful ? groups.emplace_back() : groups[0];
      group.push_back({question->probe, question->is_optional, result});
    }
    round->results.emplace(question->key, std::move(result));
  }
  for (CallItems& group : groups) queue_calls(session, round, std::move(group), terms.now);
  read_held_replies(round, terms.now);
  return round;
}

void NodeClient::read_held_replies(const RoundPtr& round, double now) {
  const auto is_held = [&](const PendingCall& call) {
    return call.state() == PendingCall::State::held && call.round() == round;
  };
  while (PendingCall* held = queue_.find(is_held)) {
    held->read_held_reply(now);
    finish_if_over(*held, round, now);
  }
}

void NodeClient::queue_calls(const SessionPtr& session, const RoundPtr& round, CallItems items,
                             double now) {
  if (items.empty()) return;
  const NodeKind& kind = *endpoint_.node.kind;
  const std::vector<Probe> probes = probes_of(items);
  auto calls = kind.encode(probes, *round->schema);
  if (!calls) {
    // Leaves out the optional questions that the kind cannot express.
    const auto left_out = std::erase_if(items, [&](const CallItem& item) {
      if (!item.is_optional) return false;
      auto alone = kind.encode({&item.probe, 1}, *round->schema);
      if (alone || alone.error().code == reason::invalid_request) return false;
      fail_items({&item, 1}, alone.error(), now);
      return true;
    });
    if (left_out > 0) return queue_calls(session, round, std::move(items), now);
    round->failure = {calls.error()};
    return;
  }
  const RoundPtr guess = round->guess.lock();
  auto as_guessed = guess ? kind.encode_guess(probes, *round->schema) : std::vector<Call>();
  for (Call& call : *calls) {
    CallItems own;
    own.reserve(call.probes.size());
    for (const std::size_t i : call.probes) {
      own.push_back(items[i]);
      items[i].is_later_part = true;
    }
    ++round->open_calls;
    if (has_essential(own)) ++round->open_essential_calls;
    PendingCall* sent = guess && as_guessed ? find_guessed(*guess, *as_guessed, call) : nullptr;
    if (sent) {
      sent->confirm(round, std::move(own));
    } else {
      queue_.add({endpoint_, session, round, std::move(call), std::move(own)});
    }
  }
}

// The call of the guess that answers the same probes as `planned`, or null.
PendingCall* NodeClient::find_guessed(const Round& guess, std::span<const Call> as_guessed,
                                      const Call& planned) {
  for (const Call& call : as_guessed) {
    if (call.probes != planned.probes) continue;
    const auto is_same = [&](const PendingCall& sent) { return sent.has_guessed(guess, call); };
    if (PendingCall* same = queue_.find(is_same)) return same;
  }
  return nullptr;
}

bool NodeClient::receive(Ticket ticket, const Incoming& incoming, double now) {
  PendingCall* waiting = queue_.find([&](const PendingCall& call) { return call.awaits(ticket); });
  if (!waiting) return false;
  // The queue is cleared of unwanted calls after every event, so something holds the round.
  const RoundPtr round = waiting->round();
  waiting->receive(ticket, incoming, now);
  finish_if_over(*waiting, round, now);
  return true;
}

void NodeClient::finish_if_over(const PendingCall& waiting, const RoundPtr& round, double now) {
  const bool has_failed = waiting.state() == PendingCall::State::failed;
  if (!has_failed && waiting.state() != PendingCall::State::answered) return;

  const PendingCall call = queue_.take(waiting);
  --round->open_calls;
  if (has_essential(call.items())) --round->open_essential_calls;
  if (has_failed) {
    handle_failure(call, round, now);
  } else if (call.items().size() == 1 && !call.items()[0].result->failure) {
    call.session()->failing_measures.erase(measure_key(call.items()[0].probe));
  }
  store_if_whole(*call.session(), round, now);
}

void NodeClient::handle_failure(const PendingCall& call, const RoundPtr& round, double now) {
  FailedRequest failed = call.failure();
  if (failed.failure.remedy == Remedy::amend && round->schema) {
    amend_schema(*call.session(), *round->schema, failed.failure);
  }
  if (is_among(Recovery::isolate, recoveries_for(failed)) && isolate(call, round, failed, now)) {
    return;
  }
  fail_items(call.items(), failed.failure, now);
  round->failure = std::move(failed);
}

// Keeps the failure to the optional questions that cause it. False if the call has none.
bool NodeClient::isolate(const PendingCall& call, const RoundPtr& round,
                         const FailedRequest& failed, double now) {
  CallItems essential;
  CallItems optional;
  for (const CallItem& item : call.items()) {
    (item.is_optional ? optional : essential).push_back(item);
  }
  if (optional.empty()) return false;

  const bool is_found = call.items().size() == 1;
  if (is_found || (essential.empty() && round->added_calls >= most_added_calls)) {
    fail_items(optional, failed.failure, now);
    const std::string measure = is_found ? measure_key(optional[0].probe) : "";
    if (measure.empty() || call.session()->failing_measures.insert(measure).second) {
      round->optional_failure = failed;
    }
    return true;
  }

  const std::size_t calls_before = round->open_calls;
  queue_calls(call.session(), round, std::move(essential), now);
  std::vector<CallItems> groups(std::min(groups_of_a_split, optional.size()));
  for (std::size_t i = 0; i < optional.size(); ++i) {
    groups[i * groups.size() / optional.size()].push_back(std::move(optional[i]));
  }
  for (CallItems& group : groups) queue_calls(call.session(), round, std::move(group), now);
  round->added_calls += round->open_calls - calls_before;
  return true;
}

void NodeClient::store_if_whole(const Session& session, const RoundPtr& round, double now) {
  if (round->open_calls > 0 || round->failure || !round->is_shared || &session != session_.get()) {
    return;
  }
  const auto is_partial = [](const auto& each) {
    return each.second->answer && each.second->answer->caveat;
  };
  if (std::ranges::none_of(round->results, is_partial)) cache_.store(session.id, round, now);
}

}  // namespace crosstally
