// How a node's questions get their results in a run.
//
// All of a node's counts come from one round, so that they describe one moment of the node. When
// the job asks something new, one round must answer its earlier questions too: the round that the
// counts already come from, a cached one, one in flight, or else a new one.
#include "crosstally/base/limits.hpp"
#include "crosstally/live/credentials.hpp"
#include "crosstally/live/node_run.hpp"

namespace crosstally {
namespace {

// Cached rounds take no time, so no deadline stops a job that keeps switching between two.
constexpr std::size_t most_cached_rounds = 1'000;

bool is_for_hits(const Question* question) { return question->probe.measure == Measure::hits; }

// Later batches of hits resume from earlier ones, and a question that failed would fail again.
bool is_never_asked_again(const Question* question) {
  return question->failure() || (is_for_hits(question) && question->answer());
}

}  // namespace

void NodeRun::ask_round(Source::Demand demand, double now) {
  enter(State::asking, now);
  const bool is_second_try = demand == Source::Demand::second_try;
  const Questions all = source_.questions();
  Questions unanswered;
  Questions kept;
  asked_.clear();
  for (Question* question : all) {
    if (!question->result) unanswered.push_back(question);
    (is_never_asked_again(question) ? kept : asked_).push_back(question);
  }
  if (asked_.empty() || (unanswered.empty() && !is_second_try)) {
    source_.end_start();
    has_answered_ = true;
    awaited_ = nullptr;
    return enter(State::idle, now);
  }

  // Another batch of hits changes no count.
  asks_only_more_hits_ =
      has_answered_ && moment_ && !is_second_try && std::ranges::all_of(unanswered, is_for_hits);
  if (asks_only_more_hits_) {
    asked_ = std::move(unanswered);
    kept.clear();
  }
  if (is_second_try && moment_) client_.cache().forget(session_->id, *moment_);

  RoundPtr round = find_round(is_second_try, now);
  if (round && round->is_over()) {
    awaited_ = std::move(round);
    return take_results(now);
  }
  has_joined_ = round != nullptr;
  awaited_ = round ? std::move(round) : start_round(kept, now);
  awaited_->deadline = std::max(awaited_->deadline, deadline_);
  poll_round(now);
}

// Null if only a new round will do.
RoundPtr NodeRun::find_round(bool is_second_try, double now) {
  const bool can_share = client_.can_share(*session_, terms(now));
  if (is_second_try) {
    RoundPtr open = can_share ? NodeClient::find_open_round(*session_, asked_) : nullptr;
    return open && open->is_second_try ? open : nullptr;
  }
  // `awaited_` is left from before the job started over.
  for (const RoundPtr& own : {awaited_, moment_}) {
    if (own && own->covers(asked_)) return own;
  }
  if (!can_share) return nullptr;
  const std::uint64_t newer_than = asks_only_more_hits_ ? moment_->number : 0;
  if (cached_rounds_ < most_cached_rounds) {
    if (RoundPtr cached = client_.cache().find(session_->id, asked_, newer_than, now)) {
      ++cached_rounds_;
      return cached;
    }
  }
  return NodeClient::find_open_round(*session_, asked_);
}

RoundPtr NodeRun::start_round(const Questions& kept, double now) {
  Questions sent = asked_;
  std::ranges::copy(source_.questions_ahead(), std::back_inserter(sent));
  return client_.start_round(session_, source_.schema(), sent, kept, terms(now));
}

void NodeRun::poll_round(double now) {
  if (!awaited_->is_over()) return;
  // Recovery may let go of the round.
  const RoundPtr round = awaited_;
  if (round->failure) {
    const auto has_failed = [&](const Question* question) {
      return round->results.find(question->key)->second->failure.has_value();
    };
    // What failed was another run's question, so this run asks for itself.
    if (has_joined_ && std::ranges::none_of(asked_, has_failed)) {
      return ask_round(Source::Demand::answers, now);
    }
    return recover_or_fail(*round->failure, now);
  }
  const bool may_have_new_fields =
      round->optional_failure &&
      is_among(Recovery::discover_again, recoveries_for(*round->optional_failure));
  if (may_have_new_fields && recover(Recovery::discover_again, now)) return;
  take_results(now);
}

// A round that another run started may lack them.
void NodeRun::take_results_ahead(const Round& round) {
  for (Question* question : source_.questions_ahead()) {
    const auto found = round.results.find(question->key);
    if (found == round.results.end()) continue;
    if (found->second->failure) {
      session_->memory.has_failed_ahead = true;
    } else {
      question->result = found->second;
    }
  }
  source_.end_start();
}

// Replaces the answers, all at once.
void NodeRun::take_results(double now) {
  const RoundPtr round = std::exchange(awaited_, nullptr);
  for (Question* question : asked_) {
    question->result = round->results.find(question->key)->second;
    // It was optional to the run that started the round.
    if (question->failure() && !question->is_optional) return fail(*question->failure(), now);
  }
  if (!asks_only_more_hits_) {
    moment_ = round;
    source_.forget_dropped_answers();
    take_results_ahead(*round);
    source_.set_answers_are_second_try(round->is_second_try);
  }

  problem_ = check_cookies(node(), run_.config);
  run_.held_bytes -= std::exchange(held_bytes_, 0);
  for (const Question* question : source_.questions()) {
    if (!question->answer()) continue;
    held_bytes_ += question->answer()->bytes();
    if (!problem_) problem_ = question->answer()->caveat;
  }
  run_.held_bytes += held_bytes_;
  if (run_.held_bytes > limits::held_bytes) {
    return fail({reason::too_large, concat({"The nodes' answers together pass the limit of ",
                                            format_count(limits::held_bytes >> 20),
                                            " MiB. Ask for fewer fields, or use top."})},
                now);
  }
  has_answered_ = true;
  enter(State::idle, now);
}

}  // namespace crosstally
