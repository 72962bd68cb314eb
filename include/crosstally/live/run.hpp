#pragma once

#include <memory>
#include <vector>

#include "crosstally/live/visit.hpp"

namespace crosstally {

// One job in progress across all nodes.
class Run {
 public:
  Run(Itinerary itinerary, bool wants_updates);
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
  Check check_fields() const;
  bool plan_visits(double now);
  bool refine(double now);
  bool all_are(bool (*predicate)(const Visit&)) const;
  std::vector<Source*> answered() const;
  std::string progress() const;
  Check publish(bool is_final, double now);

  Itinerary itinerary_;
  std::vector<std::unique_ptr<Visit>> visits_;
  std::vector<std::shared_ptr<const Schema>> typed_schemas_;  // those that the types came from
  Check doubt_;                                               // what check_fields made of them
  Check mistake_;

  bool wants_updates_;
  double refine_at_ = never;
  std::string refined_progress_;
  double update_at_ = never;
  double quiet_until_ = 0;
  std::string published_progress_;
};

}  // namespace crosstally
