#pragma once

#include <array>

#include "crosstally/live/exchange.hpp"

namespace crosstally {

enum class Stage : std::uint8_t {
  excluded,
  credentials,
  discovery,
  planning,  // the schema is known, and the job has yet to start on it
  asking,
  idle,  // every question so far is answered
  failed,
};

// What a run's visits share.
struct Itinerary {
  RunId id;
  Exchange& exchange;
  JobPtr job;
  std::string identity;
  Strings permissions;
  bool wants_updates = false;
  double started_at;
  NetworkTypes types;
  // By family and schema, for as long as the types stand.
  std::map<std::pair<std::size_t, const Schema*>, std::weak_ptr<SharedPlan>> plans;
  std::size_t planning_room = 0;  // each node's share of `limits::planned_bytes`
  std::size_t held_bytes = 0;

  // The visits keep these, so that an event need not look at each of them.
  std::array<std::size_t, static_cast<std::size_t>(Stage::failed) + 1> visits_by_stage{};
  bool has_new_schema = true;
  MaybeProblem mistake;  // the caller's

  std::size_t& visits_at(Stage stage) { return visits_by_stage[static_cast<std::size_t>(stage)]; }
};

// One node's part in one run: credentials, then its fields, then questions until there are none.
class Visit {
 public:
  Visit(Itinerary& itinerary, std::size_t node);

  void begin(double now);
  // The JSON of the caller's headers.
  void accept_headers(std::string_view json, double now);
  void fail(Problem problem, double now);

  // Takes in what has landed, and the passing of time.
  void poll(double now) {
    if (now >= deadline_ || (stage_ == Stage::asking && seen_landings_ != session_->landings) ||
        stage_ == Stage::discovery) {
      take_in(now);
    }
  }
  void plan(double now);
  // Has the job start over on this node, if it has started.
  void unplan(double now);
  // Sends the questions that the job has just asked. True if there were any.
  bool dispatch(double now);
  // Discovers again, unless that was done a moment ago. True if it does.
  bool refresh_schema(double now);

  Stage stage() const { return stage_; }
  bool is_out() const { return stage_ == Stage::excluded || stage_ == Stage::failed; }
  // Its first answers are in, so it counts in a snapshot.
  bool has_answered() const { return has_answered_ && !is_out(); }
  // Before this run's credentials are known, this is the schema of the node's last session.
  const std::shared_ptr<const Schema>& schema() const { return schema_; }
  Source& source() { return source_; }
  const NodeConfig& node() const { return source_.node(); }
  double deadline() const { return deadline_; }

  bool is_whole() const {
    return stage_ == Stage::excluded || (stage_ == Stage::idle && !problem_);
  }
  NodeStatus status() const;

 private:
  Exchange& exchange() const { return itinerary_.exchange; }
  double timeout_ms() const { return std::min(node().timeout_ms, itinerary_.job->timeout_ms); }
  Errand errand(double now) const { return {now, deadline(), itinerary_.job->tests_nodes}; }
  void enter(Stage stage, double now);
  void use_schema(SchemaPtr schema);
  void take_in(double now);
  void open(Headers headers, double now);
  bool can_reuse_schema(const Session& session, double now) const;
  void discover(double now);
  void poll_discovery(double now);
  void poll_questions(double now);
  void recover(Failure failure, double now);

  Itinerary& itinerary_;
  Source source_;
  Stage stage_ = Stage::excluded;
  SessionPtr session_;
  std::shared_ptr<const Schema> schema_;
  SlotPtr discovery_;
  std::size_t seen_landings_ = 0;

  // The deadline counts only the time spent waiting for this node, not for others between rounds.
  double took_ms_ = 0;
  double busy_since_ = never;
  double deadline_ = never;

  bool has_answered_ = false;
  bool has_refreshed_headers_ = false;
  bool has_discovered_ = false;
  int amendments_ = 0;
  MaybeProblem rejection_;  // stands if the schema turns out unchanged
  MaybeProblem problem_;    // why it failed, or why its answers are partial
};

}  // namespace crosstally
