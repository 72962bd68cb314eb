#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "crosstally/job/node_memory.hpp"
#include "crosstally/translate/vocabulary.hpp"

namespace crosstally {

// What a node made of one question. At most one of the two is set.
struct QuestionResult {
  std::optional<Answer> answer;
  MaybeProblem failure;
  double failed_at = 0;
};
using QuestionResultPtr = std::shared_ptr<QuestionResult>;

// A probe that a job has asked of one node.
//
// Whenever the job asks something new, the node is asked its other questions again, and all their
// answers are replaced together. So a job may keep a question, but nothing that points into an
// answer. Hits are the exception: they are fetched once, and never replaced.
struct Question {
  // Null until it has come, and if the question failed.
  const Answer* answer() const { return result && result->answer ? &*result->answer : nullptr; }
  Count count() const { return answer() ? answer()->count : 0; }
  // The records that hits can show.
  Count readable() const { return answer() ? answer()->readable.value_or(count()) : 0; }
  // Why the node could not answer this optional question. Null otherwise.
  const Problem* failure() const { return result && result->failure ? &*result->failure : nullptr; }
  bool is_waiting() const { return !answer() && !failure(); }

  Probe probe;

  // The rest is for the driver of the job.
  std::string_view key;
  bool is_optional = true;
  std::size_t askers = 0;
  QuestionResultPtr result;
};
using Questions = std::vector<Question*>;

// One node, as a job sees it while it plans.
class Source {
 public:
  // `room` is the node's share of `limits::planned_bytes`.
  Source(std::size_t index, const NodeConfig& node, std::size_t room)
      : index_(index), node_(&node), room_(room) {}

  std::size_t index() const { return index_; }
  const NodeConfig& node() const { return *node_; }
  const Vocabulary& vocabulary() const { return *vocabulary_; }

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
  const Question* ask_optional(Probe probe) { return &add_asker(std::move(probe)); }
  // Undoes one `ask`. A question that nobody asks is left out of the next round, and so loses its
  // answer.
  void drop(const Question* question);
  // The node's answers contradict each other. True if they will all be asked for again. That
  // happens once in a run, and not for answers that were a second try already.
  bool ask_again();

  // Null once the node has answered, and where nothing may be remembered. It outlasts the job's
  // questions.
  NodeMemory* memory() const { return is_starting_ ? memory_ : nullptr; }
  // Lets `ask` put this many questions that the job expects to need later, unless too many have
  // been put. They go along if the first round has to be sent, and never cause a round or a
  // failure. One that was answered is forgotten in the next round, unless the job asks it in
  // earnest before.
  void ask_ahead(std::size_t questions, const std::function<void()>& ask);

  void note_lacking(std::string_view field) { lacking_.emplace_back(field); }
  // Fails this node, or with `invalid_request` the whole request.
  void fail(Problem problem);

  // The rest is for the driver of the job.

  // What the job has asked for since the driver last looked.
  enum class Demand : std::uint8_t { nothing, answers, second_try };

  // Forgets all questions. `types` must outlive the source, and `memory` the questions.
  void restart(std::shared_ptr<const Schema> schema, const NetworkTypes& types,
               NodeMemory* memory = nullptr);
  void end_start() { is_starting_ = false; }
  const std::shared_ptr<const Schema>& schema() const { return schema_; }
  void forget_questions();
  Demand take_demand() { return std::exchange(demand_, Demand::nothing); }
  // Those that only the node can answer, in the order asked.
  Questions questions() const;
  // Those that were only asked ahead. None once the node has answered.
  Questions questions_ahead() const;
  void forget_dropped_answers();
  void set_answers_are_second_try(bool are) { answers_are_second_try_ = are; }
  bool has_seen_contradiction() const { return has_seen_contradiction_; }
  const MaybeProblem& problem() const { return problem_; }
  Strings lacking() const;

 private:
  Filter localized(const Filter& filter, const Vocabulary& vocabulary, Strings& lacking);
  ScopePtr scope_of(const Filter& base, Filter added);
  Question& add_asker(Probe probe);

  std::size_t index_;
  const NodeConfig* node_;
  std::size_t room_;
  std::size_t planned_bytes_ = 0;
  std::shared_ptr<const Schema> schema_;
  std::optional<Vocabulary> vocabulary_;
  Filter fixed_filter_;
  std::map<std::string_view, ScopePtr> scopes_;  // by fingerprint
  std::map<std::string, Question, std::less<>> by_key_;
  Questions for_node_;
  NodeMemory* memory_ = nullptr;
  bool is_starting_ = false;
  bool is_asking_ahead_ = false;
  Questions ahead_;
  Demand demand_ = Demand::nothing;
  bool answers_are_second_try_ = false;
  bool has_seen_contradiction_ = false;
  Strings lacking_;
  MaybeProblem problem_;
};

using Sources = std::span<Source* const>;

}  // namespace crosstally
