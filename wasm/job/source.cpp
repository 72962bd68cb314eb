#include "crosstally/job/source.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/translate/localize.hpp"

namespace crosstally {
namespace {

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

const Question* Source::ask(Probe probe) {
  const SharedPlan::Entry& entry = *(last_asked_ = &plan_->enter(std::move(probe), last_asked_));
  Question& question = questions_.try_emplace(questions_.end(), entry.number, entry)->second;
  if (!question.slot && !earlier_slots_.empty()) {
    const auto earlier = earlier_slots_.find(entry.key.text());
    if (earlier != earlier_slots_.end()) question.slot = std::move(earlier->second);
  }
  if (question.slot && question.slot->failure) question.slot.reset();
  if (!question.slot && question.probe.scope->filter.is_nothing()) {
    question.slot = std::make_shared<Slot>();
    question.slot->answer.emplace();
  }
  if (!std::exchange(question.is_awaited, true)) awaited_.push_back(&question);
  return &question;
}

void Source::fail(Problem problem) {
  if (!problem_) problem_ = std::move(problem);
}

void Source::restart(std::shared_ptr<SharedPlan> plan) {
  for (auto& [number, question] : questions_) {
    earlier_slots_[question.entry.key.text()] = std::move(question.slot);
  }
  awaited_.clear();
  questions_.clear();
  plan_ = std::move(plan);
  last_asked_ = nullptr;
  lacking_.clear();
  problem_.reset();
  scopes_.clear();
  planned_bytes_ = 0;

  fixed_filter_ = everything();
  if (node_->fixed_filter.is_everything()) return;
  // Such a filter guards a tenant or hides deletions, so it never degrades to a constant.
  Strings lacking;
  fixed_filter_ = localized(node_->fixed_filter, vocabulary().unmapped(), lacking);
  if (problem_) problem_->code = reason::unsupported;
  if (!lacking.empty()) {
    fail({reason::unsupported, concat({"The node's fixed filter names ", quote(lacking[0]),
                                       ", which is not one of its fields."})});
  }
}

void Source::stop_waiting() {
  for (Question* question : awaited_) question->is_awaited = false;
  awaited_.clear();
}

void Source::forget_answers() {
  earlier_slots_.clear();
  awaited_.clear();
  questions_.clear();
  scopes_.clear();
  planned_bytes_ = 0;
}

Strings Source::lacking() const {
  Strings fields = lacking_;
  sort_unique(fields);
  return fields;
}

}  // namespace crosstally
