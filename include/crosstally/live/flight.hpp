#pragma once

#include <random>

#include "crosstally/live/session.hpp"

namespace crosstally {

// What flights share.
struct Airspace {
  const Config& config;
  Host& host;
  std::vector<NodeState> nodes;
  std::minstd_rand random;
  Ticket last_ticket = 0;
  SchemaPool schemas;
};

// One call to a node, from its first attempt to its last, which fills its slots.
class Flight {
 public:
  // A discovery needs no draft, and has one slot.
  struct Load {
    DraftPtr draft;
    std::vector<ProbeKey> keys;  // empty unless the answers may be shared
    std::vector<std::weak_ptr<Slot>> slots;
  };

  Flight(Airspace& airspace, SessionPtr session, SchemaPtr schema, Load load);

  void take_off();
  // True once the flight is over.
  bool receive(const Incoming& incoming, double now);

  bool is_abandoned() const;
  // Zero while it waits to retry.
  Ticket ticket() const { return ticket_; }
  double retry_at() const { return retry_at_; }
  Session& session() const { return *session_; }
  const Load& load() const { return load_; }

 private:
  NodeState& state() const { return airspace_.nodes[session_->node]; }
  const Call& call() const { return load_.draft->call; }
  std::string_view body() const;
  bool has_sequel() const { return sequels_sent_ < call().sequels.size(); }
  void draft_discovery();
  Channel channel() const;
  bool is_cross_origin() const;
  std::string get_url() const;

  MaybeFailure land(const Reply& reply, double now);
  void join_part(Answer part);
  Failure diagnose(const Incoming& incoming) const;
  bool recover(const Failure& failure, const Incoming& incoming, double now);
  void fail(Failure failure) const;

  Airspace& airspace_;
  const NodeConfig& node_;
  SessionPtr session_;
  std::shared_ptr<const Schema> schema_;
  Load load_;
  std::size_t sequels_sent_ = 0;
  std::optional<Answer> earlier_parts_;

  Ticket ticket_ = 0;
  double retry_at_ = never;
  std::size_t retries_ = 0;
  int route_ = 0;
  bool went_by_get_ = false;
  bool avoids_get_ = false;
  bool is_reaching_ = false;
};

}  // namespace crosstally
