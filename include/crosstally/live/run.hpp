#pragma once

#include <vector>

#include "crosstally/live/visit.hpp"

namespace crosstally {

// One job in progress across all nodes.
class Run {
 public:
  explicit Run(Itinerary itinerary);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() = default;

  RunId id() const { return itinerary_.id; }
  void accept_headers(std::size_t node, std::string_view json, double now);
  void miss_headers(std::size_t node, std::string_view cause, double now);

  // Does all that can be done. True once the run is over and the host has been told.
  bool advance(double now);
  // Publishes a snapshot, if one is due.
  void publish_update(double now);
  double next_wake() const;

 private:
  bool step(double now);
  void update_types(double now);
  MaybeProblem check_fields() const;
  bool plan_visits(double now);
  bool refine(double now);
  bool is_settled();
  std::vector<Source*> answered();
  std::string progress() const;
  MaybeProblem publish(bool is_final, double now);

  Itinerary itinerary_;
  std::vector<Visit> visits_;
  bool has_reset_job_ = false;
  MaybeProblem doubt_;  // what check_fields made of the schemas so far

  // Later rounds go ahead without a slow node: once it has had its time, and then whenever the
  // others' answers have changed.
  double refine_at_ = never;
  bool is_going_ahead_ = false;
  std::string exhausted_progress_;  // at which going ahead last found nothing to ask
  double update_at_ = never;
  double quiet_until_ = 0;
  std::string published_progress_;
};

}  // namespace crosstally
