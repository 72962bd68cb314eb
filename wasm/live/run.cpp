#include "crosstally/live/run.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"
#include "crosstally/live/network_checks.hpp"

namespace crosstally {
namespace {

using NodeState = NodeRun::State;

// Later rounds wait this long for a slow node, as they may have to be redone when it answers.
constexpr double wait_for_slow_node_ms = 200;
// The pause after a snapshot, which grows with its size.
constexpr double update_pause_ms = 50;
constexpr double packed_numbers_per_ms = 2'000;

// Nodes times fields that are planned in one turn of the page's event loop: a few dozen
// milliseconds.
constexpr std::size_t planned_in_one_turn = 4'000;

}  // namespace

Run::Run(RunContext context, std::deque<NodeClient>& clients, double now)
    : context_(std::move(context)),
      started_at_(now),
      published_progress_(clients.size(), Progress::unanswered) {
  const std::size_t left_out = std::ranges::count(context_.job->excluded, true);
  context_.planning_room =
      limits::planned_bytes / std::max<std::size_t>(1, clients.size() - left_out);
  // All guesses are planned in this turn.
  if (clients.size() * context_.job->mentions.size() > planned_in_one_turn) context_.query.clear();
  nodes_.reserve(clients.size());
  for (std::size_t node = 0; node < clients.size(); ++node) {
    nodes_.emplace_back(context_, clients[node], node).begin(now);
  }
}

void Run::accept_headers(std::size_t node, std::string_view json, double now) {
  nodes_[node].accept_headers(json, now);
}

void Run::miss_headers(std::size_t node, std::string_view cause, double now) {
  nodes_[node].fail({reason::credentials, concat({"The headers function failed: ", cause})}, now);
}

bool Run::is_settled() const { return std::ranges::all_of(nodes_, &NodeRun::is_settled); }

std::vector<Source*> Run::answered() {
  std::vector<Source*> sources;
  for (NodeRun& node : nodes_) {
    if (node.has_answered()) sources.push_back(&node.source());
  }
  return sources;
}

std::vector<Run::Progress> Run::progress() const {
  std::vector<Progress> all;
  all.reserve(nodes_.size());
  for (const NodeRun& node : nodes_) {
    all.push_back(node.state() == NodeState::failed ? Progress::failed
                  : !node.has_answered()            ? Progress::unanswered
                  : node.state() == NodeState::idle ? Progress::answered
                                                    : Progress::refining);
  }
  return all;
}

bool Run::advance(double now) {
  for (NodeRun& node : nodes_) node.poll(now);
  planned_in_turn_ = 0;
  plan_at_ = never;
  while (!context_.mistake && step(now)) {
  }
  if (!context_.mistake && is_settled()) {
    context_.mistake = publish(true, now);
    if (!context_.mistake) return true;
  }
  if (context_.mistake) {
    context_.host.reject(id(), *context_.mistake);
    return true;
  }
  if (context_.caller.wants_updates && update_at_ == never && progress() != published_progress_) {
    update_at_ = std::max(now, quiet_until_);
  }
  return false;
}

// True if it changed anything.
bool Run::step(double now) {
  update_types(now);
  if (doubt_) return confirm_doubt(now);
  return plan_nodes(now) || refine(now);
}

// The request was read before the nodes' fields were known, so it may have taken `a__b` for `a.b`
// although a node has both. True if it was read again.
bool Run::keep_names_apart() {
  if (!context_.read_again) return false;
  const Mentions& mentions = context_.job->mentions;
  Strings whole_names;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (!nodes_[i].schema() || nodes_[i].schema() == typed_schemas_[i]) continue;
    for (const auto& [name, field] : nodes_[i].schema()->fields()) {
      if (has(name, "__") && !is_among(name, mentions.whole_names)) whole_names.push_back(name);
    }
  }
  if (whole_names.empty()) return false;
  auto job = context_.read_again(whole_names);
  if (job) context_.job = std::move(*job);
  if (!job) context_.mistake = job.error();
  return true;
}

void Run::update_types(double now) {
  const bool is_first = typed_schemas_.empty();
  typed_schemas_.resize(nodes_.size());
  bool has_new_schema = is_first;
  bool has_lost_schema = false;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (typed_schemas_[i] == nodes_[i].schema()) continue;
    has_new_schema = true;
    has_lost_schema |= typed_schemas_[i] != nullptr;
  }
  if (!has_new_schema) return;

  const bool is_new_job = keep_names_apart();

  // A schema's types can be added, but not taken out again.
  has_lost_schema |= is_new_job;
  NetworkTypes types = has_lost_schema ? NetworkTypes() : context_.types;
  for (const auto& [name, mention] : context_.job->mentions) types.try_emplace(name);
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const auto& schema = nodes_[i].schema();
    const bool is_new = std::exchange(typed_schemas_[i], schema) != schema;
    if (!schema || !(is_new || has_lost_schema)) continue;
    const Vocabulary vocabulary(nodes_[i].node(), *schema, context_.types);
    for (auto& [name, type] : types) vocabulary.find(name).add_to(type);
  }
  if (is_first || is_new_job || types != context_.types) {
    context_.types = std::move(types);
    context_.job->reset(context_.types, nodes_.size());
    for (NodeRun& node : nodes_) node.unplan(now);
  }
  doubt_ = check_overlap(nodes_);
  if (!doubt_) doubt_ = check_fields(context_, nodes_);
}

// Nothing is asked until the schemas behind the doubt are this user's, and current.
bool Run::confirm_doubt(double now) {
  refine_at_ = never;
  const auto awaits_schema = [](const NodeRun& node) {
    return node.state() == NodeState::credentials || node.state() == NodeState::discovery ||
           node.state() == NodeState::rechecking;
  };
  if (std::ranges::any_of(nodes_, awaits_schema)) return false;
  bool is_refreshing = false;
  for (NodeRun& node : nodes_) is_refreshing |= node.refresh_schema(now);
  if (is_refreshing) return true;
  // Nodes may have failed since, which changes what there is to say.
  doubt_ = check_overlap(nodes_);
  if (!doubt_) doubt_ = check_fields(context_, nodes_);
  context_.mistake = doubt_;
  return true;
}

bool Run::plan_nodes(double now) {
  bool has_planned = false;
  for (NodeRun& node : nodes_) {
    if (node.state() != NodeState::planning || context_.mistake) continue;
    if (planned_in_turn_ >= planned_in_one_turn) {
      plan_at_ = now;
      break;
    }
    planned_in_turn_ += context_.job->mentions.size();
    node.plan(now);
    has_planned = true;
  }
  if (has_planned) {
    has_refined_early_ = false;
    exhausted_progress_.clear();
  }
  return has_planned;
}

// Whether the job may go on for the sake of snapshots, before every node has answered.
bool Run::may_refine_early(double now) {
  if (!context_.caller.wants_updates) return false;
  const std::vector<Progress> current = progress();
  if (is_among(Progress::refining, current) || !is_among(Progress::answered, current) ||
      current == exhausted_progress_) {
    refine_at_ = never;
    return false;
  }
  refine_at_ = std::min(refine_at_, now + (has_refined_early_ ? 0 : wait_for_slow_node_ms));
  return now >= refine_at_;
}

bool Run::refine(double now) {
  const bool is_early = !is_settled();
  if (is_early && !may_refine_early(now)) return false;
  refine_at_ = never;
  const MaybeProblem problem = context_.job->refine(answered());
  if (!is_early && problem) context_.mistake = problem;
  bool has_asked = false;
  for (NodeRun& node : nodes_) {
    if (node.has_answered()) has_asked |= node.dispatch(now);
  }
  if (is_early) {
    has_refined_early_ = true;
    exhausted_progress_ = has_asked ? std::vector<Progress>() : progress();
    published_progress_.clear();
  }
  return has_asked;
}

MaybeProblem Run::publish(bool is_final, double now) {
  Report report;
  report.took_ms = std::round(now - started_at_);
  report.complete = is_final && std::ranges::all_of(nodes_, &NodeRun::is_whole);
  report.nodes.reserve(nodes_.size());
  for (const NodeRun& node : nodes_) report.nodes.push_back(node.status());
  if (auto problem = context_.job->write(answered(), report)) return problem;
  report.body["complete"] = report.complete;
  context_.host.publish(id(), report, is_final);
  quiet_until_ = now + update_pause_ms +
                 static_cast<double>(report.packed.numbers().size()) / packed_numbers_per_ms;
  return {};
}

void Run::publish_update(double now) {
  if (now < update_at_) return;
  update_at_ = never;
  published_progress_ = progress();
  // What keeps a snapshot from being written may yet pass, or will reject the run at its end.
  std::ignore = publish(false, now);
}

double Run::next_wake() const {
  double next = std::min({plan_at_, update_at_, refine_at_});
  for (const NodeRun& node : nodes_) next = std::min(next, node.deadline());
  return next;
}

}  // namespace crosstally
