#pragma once

#include <deque>
#include <vector>

#include "crosstally/live/node_run.hpp"

namespace crosstally {

// One job in progress across all nodes.
class Run {
 public:
  Run(RunContext context, std::deque<NodeClient>& clients, double now);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() = default;

  RunId id() const { return context_.id; }
  void accept_headers(std::size_t node, std::string_view json, double now);
  void miss_headers(std::size_t node, std::string_view cause, double now);

  // Does all that can be done. True once the run is over and the host has been told.
  bool advance(double now);
  // Publishes a snapshot, if one is due.
  void publish_update(double now);
  double next_wake() const;

 private:
  // How far one node has come. A snapshot changes only when this does.
  enum class Progress : std::uint8_t { unanswered, refining, answered, failed };

  bool step(double now);
  bool keep_names_apart();
  void update_types(double now);
  bool confirm_doubt(double now);
  bool plan_nodes(double now);
  bool may_refine_early(double now);
  bool refine(double now);
  bool is_settled() const;
  std::vector<Source*> answered();
  std::vector<Progress> progress() const;
  MaybeProblem publish(bool is_final, double now);

  RunContext context_;
  double started_at_;
  std::vector<NodeRun> nodes_;
  // By node, the schemas that the context's types were made from. Empty at first.
  std::vector<std::shared_ptr<const Schema>> typed_schemas_;
  MaybeProblem doubt_;  // a mistake, unless a schema is out of date

  std::size_t planned_in_turn_ = 0;
  double plan_at_ = never;  // set while nodes wait for a later turn to be planned

  // Later rounds go ahead without a slow node: once it has had its time, and then whenever the
  // others' answers have changed.
  double refine_at_ = never;
  bool has_refined_early_ = false;
  std::vector<Progress> exhausted_progress_;  // at which refining early last found nothing to ask

  double update_at_ = never;
  double quiet_until_ = 0;
  std::vector<Progress> published_progress_;
};

}  // namespace crosstally
