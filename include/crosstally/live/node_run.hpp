#pragma once

#include "crosstally/live/node_client.hpp"

namespace crosstally {

// Who asks, and how.
struct Caller {
  std::string identity;
  Strings permissions;
  bool wants_updates = false;
};

// What the nodes of one run share.
struct RunContext {
  RunId id;
  const Config& config;
  Host& host;
  JobPtr job;
  Caller caller;
  // Notes more of Config::whole_names, and reads the request again.
  std::function<Result<JobPtr>(const Strings&)> read_again;
  std::string query;  // the request's JSON, if it may be sent beside discovery
  NetworkTypes types;
  std::size_t planning_room = 0;  // each node's share of `limits::planned_bytes`
  std::size_t held_bytes = 0;     // of all the nodes' answers
  MaybeProblem mistake;           // the caller's, which rejects the run
};

// One node's part in one run: credentials, then its fields, then rounds of questions until the job
// has no more.
class NodeRun {
 public:
  enum class State : std::uint8_t {
    excluded,
    credentials,  // waits for the caller's headers
    discovery,    // waits for the node's fields
    planning,     // the job has yet to start on this node
    asking,       // waits for a round
    rechecking,   // the node rejected a question, so this waits to see whether its fields changed
    idle,         // every question so far has its result
    failed,
  };

  NodeRun(RunContext& run, NodeClient& client, std::size_t node);

  void begin(double now);
  // The JSON of the caller's headers.
  void accept_headers(std::string_view json, double now);
  void fail(Problem problem, double now);

  // Takes in the round that has ended, and the passing of time.
  void poll(double now);
  void plan(double now);
  // Has the job start over on this node, if it has started.
  void unplan(double now);
  // Acts on what the job has just asked. True if it asked anything.
  bool dispatch(double now);
  // Discovers again, unless that was done a moment ago. True if it does.
  bool refresh_schema(double now);

  State state() const { return state_; }
  bool is_out() const { return state_ == State::excluded || state_ == State::failed; }
  bool is_settled() const { return is_out() || state_ == State::idle; }
  // Its first answers are in, so it counts in a snapshot.
  bool has_answered() const { return has_answered_ && !is_out(); }
  // Before this run's credentials are known, this is the schema of the node's last session.
  const std::shared_ptr<const Schema>& schema() const { return schema_; }
  Source& source() { return source_; }
  const NodeConfig& node() const { return source_.node(); }
  double deadline() const { return deadline_; }

  bool is_whole() const {
    return state_ == State::excluded || (state_ == State::idle && !problem_);
  }
  NodeStatus status() const;

 private:
  double timeout_ms() const { return std::min(node().timeout_ms, run_.job->timeout_ms); }
  RoundTerms terms(double now) const;
  void enter(State state, double now);
  void time_out(double now);
  void forget_answers();
  NodeMemory* memory() const;

  void open_session(Headers headers, double now);
  bool can_reuse_schema(const Session& session, double now) const;
  void discover(State state, double now);
  void send_guess(double now);
  void poll_discovery(double now);
  void resume_after_recheck(double now);

  // In node_rounds.cpp.
  void ask_round(Source::Demand demand, double now);
  RoundPtr find_round(bool is_second_try, double now);
  RoundPtr start_round(const Questions& kept, double now);
  void poll_round(double now);
  void take_results_ahead(const Round& round);
  void take_results(double now);

  void recover_or_fail(const FailedRequest& failed, double now);
  bool recover(Recovery step, double now);

  RunContext& run_;
  NodeClient& client_;
  Source source_;
  State state_ = State::excluded;
  SessionPtr session_;
  std::shared_ptr<const Schema> schema_;
  RoundPtr discovery_;
  RoundPtr guess_;  // from the start of discovery until the first plan

  RoundPtr moment_;   // the round that the counts come from
  RoundPtr awaited_;  // the round that will answer `asked_`
  Questions asked_;   // empty once the job has to start over
  bool asks_only_more_hits_ = false;
  bool has_joined_ = false;  // another run started `awaited_`
  std::size_t cached_rounds_ = 0;
  std::size_t held_bytes_ = 0;

  // The deadline counts only the time spent waiting for this node, not for others between rounds.
  double took_ms_ = 0;
  double busy_since_ = never;
  double deadline_ = never;

  bool has_answered_ = false;
  bool has_refreshed_headers_ = false;
  bool has_discovered_ = false;
  int amendments_ = 0;
  MaybeProblem problem_;  // why it failed, or why its answers are partial
};

}  // namespace crosstally
