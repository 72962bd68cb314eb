#pragma once

#include <memory>

#include "crosstally/local/index.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally::local {

class ProbeAnswerer;

// The stats and histograms of the last plan. A query's later rounds ask for them again.
struct RecentAnswers {
  std::size_t changes = 0;  // of the index, when they were given
  std::map<std::string, std::string> by_question;
};

// Answers a plan in turns, so that a long one does not hold up the page. The plan is `PlanText` of
// web/transport/plan-text.ts. The index may change between turns: all answers are of one moment.
class PlanRun {
 public:
  PlanRun(Index& index, std::string plan_json, RecentAnswers& recent);
  PlanRun(const PlanRun&) = delete;
  PlanRun& operator=(const PlanRun&) = delete;
  ~PlanRun();

  // Gives `{ answers }`, or empty text if the turn was over first.
  Result<std::string> resume(const IsTurnOver& is_turn_over);

 private:
  struct Step {
    std::size_t scope;
    std::size_t position;  // in the plan
    Value probe;
  };

  MaybeProblem read_plan();
  bool index_words(const IsTurnOver& is_turn_over);
  MaybeProblem take_step();

  Index& index_;
  RecentAnswers& recent_;
  std::string json_;
  std::optional<Document> plan_;
  std::vector<Value> scopes_;
  std::vector<Step> steps_;  // scope by scope, so that one list of rows is held at a time

  std::unique_ptr<ProbeAnswerer> answerer_;
  Strings answers_;
  std::size_t steps_taken_ = 0;
  std::size_t changes_seen_ = 0;
  bool has_restarted_ = false;
};

// In one turn.
Result<std::string> answer_plan(Index& index, std::string_view plan_json);

}  // namespace crosstally::local
