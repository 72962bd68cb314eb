#include "crosstally/job/source.hpp"

#include "crosstally/translate/localize.hpp"

namespace crosstally {

Filter Source::localized(const Filter& filter, const Vocabulary& vocabulary, Strings& lacking) {
  auto local = localize(filter, vocabulary, lacking);
  if (local) return std::move(*local);
  fail(std::move(local.error()));
  return nothing();
}

ScopePtr Source::scope(const Filter& filter) {
  return make_scope(both(fixed_filter_, localized(filter, vocabulary(), lacking_)));
}

ScopePtr Source::narrow(const ScopePtr& scope, const Filter& filter) {
  return make_scope(both(scope->filter, localized(filter, vocabulary(), lacking_)));
}

const Question* Source::ask(Probe probe) {
  const auto entry = questions_.try_emplace(probe_key(probe)).first;
  Question& question = entry->second;
  question.key = entry->first;
  question.probe = std::move(probe);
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

void Source::restart(const Vocabulary& vocabulary) {
  vocabulary_ = vocabulary;
  stop_waiting();
  lacking_.clear();
  problem_.reset();

  // Such a filter guards a tenant or hides deletions, so it never degrades to a constant.
  Strings lacking;
  fixed_filter_ = localized(node_->fixed_filter, vocabulary.unmapped(), lacking);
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
  awaited_.clear();
  questions_.clear();
}

Strings Source::lacking() const {
  Strings fields = lacking_;
  sort_unique(fields);
  return fields;
}

}  // namespace crosstally
