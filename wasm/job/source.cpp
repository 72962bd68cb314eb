#include "crosstally/job/source.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/translate/localize.hpp"

namespace crosstally {
namespace {

// Each may cost the node a search, and the first counts wait for them all.
constexpr std::size_t most_questions_ahead = 32;

// About what a filter takes, as a tree and in a request's body. The same in every build.
std::size_t bytes_to_plan(const Filter& filter) {
  constexpr std::size_t per_clause = 400;
  constexpr std::size_t per_value = 32;
  std::size_t bytes = per_clause + 2 * filter.field.size();
  for (const std::string& value : filter.values) bytes += per_value + 2 * value.size();
  for (const auto* bound : {&filter.lower, &filter.upper}) {
    if (*bound) bytes += 2 * (*bound)->text.size();
  }
  for (const Filter& child : filter.children) bytes += bytes_to_plan(child);
  return bytes;
}

}  // namespace

Filter Source::localized(const Filter& filter, const Vocabulary& vocabulary, Strings& lacking) {
  auto local = localize(filter, vocabulary, lacking);
  if (local) return std::move(*local);
  fail(std::move(local.error()));
  return nothing();
}

// Every scope holds a copy of the filter, so inputs that are each within their limit multiply here.
ScopePtr Source::scope_of(const Filter& base, Filter added) {
  if (problem_) return make_scope(nothing());
  const ScopePtr scope =
      make_scope(base.is_everything() ? std::move(added) : both(base, std::move(added)));
  const auto [entry, is_new] = scopes_.try_emplace(scope->fingerprint, scope);
  if (is_new) planned_bytes_ += bytes_to_plan(scope->filter);
  if (planned_bytes_ > room_) {
    fail({reason::invalid_request,
          concat({"The filter is repeated for each node, filtered facet and range, and the copies "
                  "pass the limit of ",
                  format_count(limits::planned_bytes >> 20),
                  " MiB. Shorten it, or ask for fewer of those at once."})});
  }
  return entry->second;
}

ScopePtr Source::scope(const Filter& filter) {
  return scope_of(fixed_filter_, localized(filter, vocabulary(), lacking_));
}

ScopePtr Source::narrow(const ScopePtr& scope, const Filter& filter) {
  return narrow_locally(scope, localized(filter, vocabulary(), lacking_));
}

ScopePtr Source::narrow_locally(const ScopePtr& scope, Filter filter) {
  return scope_of(scope->filter, std::move(filter));
}

Question& Source::add_asker(Probe probe) {
  const auto [place, is_new] = by_key_.try_emplace(probe_key(probe));
  Question& question = place->second;
  if (is_new) {
    question.probe = std::move(probe);
    question.key = place->first;
    if (question.probe.scope->filter.is_nothing()) {
      question.result = std::make_shared<QuestionResult>(QuestionResult{.answer = Answer{}});
    } else {
      for_node_.push_back(&question);
      if (is_asking_ahead_) ahead_.push_back(&question);
    }
  }
  if (is_asking_ahead_) return question;
  ++question.askers;
  demand_ = std::max(demand_, Demand::answers);
  return question;
}

const Question* Source::ask(Probe probe) {
  Question& question = add_asker(std::move(probe));
  question.is_optional = false;
  if (question.failure()) question.result = nullptr;
  return &question;
}

void Source::ask_ahead(std::size_t questions, const std::function<void()>& ask) {
  if (!memory() || memory_->has_failed_ahead || problem_) return;
  // Each question holds a copy of the filter.
  if (ahead_.size() + questions > most_questions_ahead ||
      planned_bytes_ > room_ / most_questions_ahead) {
    return;
  }
  const std::size_t planned_bytes = planned_bytes_;
  is_asking_ahead_ = true;
  ask();
  is_asking_ahead_ = false;
  planned_bytes_ = planned_bytes;
  problem_.reset();
}

void Source::drop(const Question* question) {
  if (question && question->askers > 0) --by_key_.find(question->key)->second.askers;
}

bool Source::ask_again() {
  if (std::exchange(has_seen_contradiction_, true) || answers_are_second_try_) return false;
  demand_ = Demand::second_try;
  return true;
}

void Source::fail(Problem problem) {
  if (!problem_) problem_ = std::move(problem);
}

void Source::restart(std::shared_ptr<const Schema> schema, const NetworkTypes& types,
                     NodeMemory* memory) {
  forget_questions();
  memory_ = memory;
  is_starting_ = true;
  schema_ = std::move(schema);
  vocabulary_.emplace(*node_, *schema_, types);
  lacking_.clear();
  problem_.reset();

  fixed_filter_ = everything();
  if (node_->fixed_filter.is_everything()) return;
  auto fixed = localize_fixed(node_->fixed_filter, vocabulary());
  fixed_filter_ = fixed ? std::move(*fixed) : nothing();
  if (!fixed) fail(std::move(fixed.error()));
}

void Source::forget_questions() {
  for_node_.clear();
  ahead_.clear();
  by_key_.clear();
  demand_ = Demand::nothing;
  scopes_.clear();
  planned_bytes_ = 0;
}

Questions Source::questions() const {
  Questions asked = for_node_;
  std::erase_if(asked, [](const Question* question) { return question->askers == 0; });
  return asked;
}

Questions Source::questions_ahead() const {
  Questions ahead = is_starting_ ? ahead_ : Questions();
  std::erase_if(ahead, [](const Question* question) { return question->askers > 0; });
  return ahead;
}

void Source::forget_dropped_answers() {
  for (Question* question : for_node_) {
    if (question->askers == 0 && !question->failure()) question->result = nullptr;
  }
}

Strings Source::lacking() const {
  Strings fields = lacking_;
  sort_unique(fields);
  return fields;
}

}  // namespace crosstally
