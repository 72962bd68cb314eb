#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "crosstally/job/shared_plan.hpp"

namespace crosstally {

// Where the outcome of one call lands. Requests that ask the same thing share a slot, and a call
// is abandoned once nothing holds any of its slots.
struct Slot {
  std::optional<Answer> answer;
  std::shared_ptr<const Schema> schema;  // from discovery
  MaybeFailure failure;
  double deadline = 0;  // the latest of those who wait

  bool is_pending() const { return !answer && !schema && !failure; }
};
using SlotPtr = std::shared_ptr<Slot>;

struct Question {
  explicit Question(const SharedPlan::Entry& asked) : entry(asked), probe(asked.probe) {}

  const SharedPlan::Entry& entry;
  const Probe& probe;
  SlotPtr slot;  // null until sent
  bool is_awaited = false;

  // Null until it has come.
  const Answer* answer() const { return slot && slot->answer ? &*slot->answer : nullptr; }
  Count count() const { return answer() ? answer()->count : 0; }
  // Why the node could not answer this optional question. Null otherwise.
  const Problem* failure() const { return slot && slot->failure ? &*slot->failure : nullptr; }
};

// One node, as a job sees it while it plans.
class Source {
 public:
  // `room` is the node's share of `limits::planned_bytes`.
  Source(std::size_t index, const NodeConfig& node, std::size_t room)
      : index_(index), node_(&node), room_(room) {}

  std::size_t index() const { return index_; }
  const NodeConfig& node() const { return *node_; }
  const Vocabulary& vocabulary() const { return plan_->vocabulary(); }

  // The records that match a request's filter and the node's fixed one.
  ScopePtr scope(const Filter& filter);
  // Adds a filter in the node's own terms to every later scope, until the job starts again.
  void require(Filter filter) { fixed_filter_ = both(std::move(fixed_filter_), std::move(filter)); }
  // Those of a scope that also match a request's filter.
  ScopePtr narrow(const ScopePtr& scope, const Filter& filter);
  // Those of a scope that also match a filter in the node's own terms.
  ScopePtr narrow_locally(const ScopePtr& scope, Filter filter);

  // The question lasts until the job next starts on this node. Asking twice costs nothing.
  const Question* ask(Probe probe);
  const Question* ask_count(ScopePtr scope) { return ask({.scope = std::move(scope)}); }
  // If the node cannot answer this one, it gets a `failure` and the node's other answers stand.
  const Question* ask_optional(Probe probe) { return ask(std::move(probe)); }
  // Undoes one `ask`, so that later rounds need not repeat the question.
  void drop(const Question* /*question*/) {}
  // The node's answers contradict each other. True if they will all be asked for again, which
  // happens once in a run.
  bool ask_again() { return false; }

  void note_lacking(std::string_view field) { lacking_.emplace_back(field); }
  // Fails this node, or with `invalid_request` the whole request.
  void fail(Problem problem);

  // The rest is for the driver of the job.

  // Answers are kept, so that planning again asks only for what is new.
  void restart(std::shared_ptr<SharedPlan> plan);
  const std::shared_ptr<SharedPlan>& plan() const { return plan_; }
  void forget_answers();
  const std::vector<Question*>& awaited() const { return awaited_; }
  void stop_waiting();
  const MaybeProblem& problem() const { return problem_; }
  Strings lacking() const;

 private:
  Filter localized(const Filter& filter, const Vocabulary& vocabulary, Strings& lacking);
  ScopePtr scope_of(const Filter& base, Filter added);

  std::size_t index_;
  const NodeConfig* node_;
  std::size_t room_;
  std::size_t planned_bytes_ = 0;
  std::map<std::string_view, ScopePtr> scopes_;  // by fingerprint
  std::shared_ptr<SharedPlan> plan_;
  SharedPlan::Entry* last_asked_ = nullptr;
  Filter fixed_filter_;
  std::map<std::size_t, Question> questions_;                  // by their entries' numbers
  std::map<std::string, SlotPtr, std::less<>> earlier_slots_;  // from before a restart, by key
  std::vector<Question*> awaited_;
  Strings lacking_;
  MaybeProblem problem_;
};

using Sources = std::span<Source* const>;

}  // namespace crosstally
