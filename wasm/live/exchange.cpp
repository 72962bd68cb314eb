#include "crosstally/live/exchange.hpp"

#include "crosstally/live/credentials.hpp"

namespace crosstally {

Exchange::Exchange(const Config& config, Host& host)
    : airspace_{config, host, std::vector<NodeState>(config.nodes.size()),
                std::minstd_rand(config.seed)},
      cache_(config.cache_bytes, config.cache_age_ms) {}

SessionPtr Exchange::open_session(std::size_t node, Headers headers, const std::string& identity) {
  const NodeConfig& settings = config().nodes[node];
  SessionPtr& session = state(node).session;
  // An external kind may hold a user's records for as long as the session lasts.
  if (session && session->headers == headers && session->identity == identity &&
      !(session->is_anyones && settings.can.external)) {
    return session;
  }
  end_session(node);
  session = std::make_shared<Session>(
      Session{.id = ++last_session_,
              .node = node,
              .headers = std::move(headers),
              .identity = identity,
              .is_anyones = settings.may_receive_cookies && identity.empty(),
              .schema = settings.declared});
  return session;
}

void Exchange::end_session(std::size_t node) {
  if (const SessionPtr ended = std::exchange(state(node).session, nullptr)) forget_answers(*ended);
}

void Exchange::forget_answers(const Session& session) { cache_.forget(session.id); }

bool Exchange::can_share(const Session& session) const {
  return config().cache_bytes > 0 && !session.is_anyones;
}

MaybeProblem Exchange::refusal(const Session& session, const Errand& errand) {
  if (auto problem = check_route(config().nodes[session.node], session.headers, config())) {
    return problem;
  }
  return errand.is_test ? MaybeProblem() : state(session.node).backoff.check(errand.now);
}

SlotPtr Exchange::discover(const SessionPtr& session, const Errand& errand) {
  SlotPtr slot = session->is_anyones ? nullptr : session->discovery.lock();
  if (!slot || !slot->is_pending()) {
    slot = std::make_shared<Slot>();
    if (auto problem = refusal(*session, errand)) {
      slot->failure = std::move(*problem);
      return slot;
    }
    session->discovery = slot;
    flights_.emplace_back(airspace_, session, nullptr, Flight::Load{.slots = {slot}}).take_off();
  }
  slot->deadline = std::max(slot->deadline, errand.deadline);
  return slot;
}

SlotPtr Exchange::find_shared(Session& session, const ProbeKey& key, double now) {
  if (SlotPtr cached = cache_.find(session.id, key, now)) return cached;
  const auto flying = session.in_flight.find(key);
  return flying == session.in_flight.end() ? nullptr : flying->second.lock();
}

void Exchange::ask(const SessionPtr& session, SharedPlan& plan,
                   std::span<Question* const> questions, const Errand& errand) {
  const bool shares = can_share(*session) && !errand.is_test;
  std::vector<Question*> unsent;
  unsent.reserve(questions.size());
  for (Question* question : questions) {
    if (question->slot) continue;
    if (shares) question->slot = find_shared(*session, question->entry.key, errand.now);
    if (!question->slot) {
      question->slot = std::make_shared<Slot>();
      unsent.push_back(question);
    }
    question->slot->deadline = std::max(question->slot->deadline, errand.deadline);
  }
  if (!unsent.empty()) launch(session, plan, unsent, errand);
}

void Exchange::launch(const SessionPtr& session, SharedPlan& plan,
                      std::span<Question* const> questions, const Errand& errand) {
  std::vector<const SharedPlan::Entry*> entries(questions.size());
  for (std::size_t i = 0; i < questions.size(); ++i) entries[i] = &questions[i]->entry;
  const MaybeProblem refused = refusal(*session, errand);
  auto drafts = refused ? *refused : plan.draft(std::move(entries));
  if (!drafts) {
    for (Question* question : questions) question->slot->failure = drafts.error();
    return;
  }
  const bool shares = can_share(*session) && !errand.is_test;
  for (const DraftPtr& draft : *drafts) {
    Flight::Load load{draft};
    load.slots.reserve(draft->probes.size());
    for (const std::size_t i : draft->call.probes) {
      const Question& question = *questions[i];
      load.slots.emplace_back(question.slot);
      if (shares) session->in_flight[load.keys.emplace_back(question.entry.key)] = question.slot;
    }
    flights_.emplace_back(airspace_, session, plan.schema(), std::move(load)).take_off();
  }
}

void Exchange::retire(const Flight& flight, double now) {
  Session& session = flight.session();
  ++session.landings;
  const bool is_current = state(session.node).session.get() == &session;
  const Flight::Load& load = flight.load();
  for (std::size_t i = 0; i < load.keys.size(); ++i) {
    SlotPtr slot = load.slots[i].lock();
    const auto flying = session.in_flight.find(load.keys[i]);
    if (flying != session.in_flight.end() && flying->second.lock() == slot) {
      session.in_flight.erase(load.keys[i]);
    }
    if (slot && slot->answer && !slot->answer->caveat && is_current) {
      cache_.store(session.id, load.keys[i], std::move(slot), now);
    }
  }
}

void Exchange::receive(Ticket ticket, const Incoming& incoming, double now) {
  const auto flight = std::find_if(flights_.begin(), flights_.end(),
                                   [&](const Flight& each) { return each.ticket() == ticket; });
  if (flight == flights_.end() || !flight->receive(incoming, now)) return;
  retire(*flight, now);
  flights_.erase(flight);
}

double Exchange::tend(double now) {
  double next = never;
  for (auto flight = flights_.begin(); flight != flights_.end();) {
    if (flight->is_abandoned()) {
      if (flight->ticket() != 0) host().abort(flight->ticket());
      retire(*flight, now);
      flight = flights_.erase(flight);
      continue;
    }
    if (flight->retry_at() <= now) flight->take_off();
    next = std::min(next, flight->retry_at());
    ++flight;
  }
  return next;
}

}  // namespace crosstally
