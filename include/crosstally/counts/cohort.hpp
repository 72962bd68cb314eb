#pragma once

#include "crosstally/counts/asked_count.hpp"

namespace crosstally {

class Cohort;
using CohortPtr = std::shared_ptr<const Cohort>;

// What an aggregation describes on one node: the records, or the entities, that match a filter.
// Filters are a request's.
class Cohort {
 public:
  Cohort(const Cohort&) = delete;
  Cohort& operator=(const Cohort&) = delete;
  virtual ~Cohort() = default;

  Source& source() const { return *source_; }
  const NodeConfig& node() const { return source_->node(); }

  virtual const AskedCount& size() const = 0;
  // Asks how many of them also match the filter.
  virtual AskedCount count(const Filter& filter) const = 0;
  // Those that also match the filter.
  virtual CohortPtr narrow(const Filter& filter) const = 0;

  // Whether the node can list a field's values with how many of them hold each.
  virtual bool can_list() const = 0;
  // Asks for such a list, of those that also match the filter. The probe needs no scope.
  virtual const Question* ask_list(Probe terms, const Filter& filter) const = 0;

  // Whether it is of entities that are told apart by their ids.
  virtual bool is_by_id() const { return false; }
  // If so, records among which all of theirs are.
  virtual CohortPtr records() const { return nullptr; }
  // Whether a count of those records bounds that of their entities.
  virtual bool has_one_id_a_record() const { return true; }
  // Those records, or else its own.
  virtual const ScopePtr& scope() const = 0;

 protected:
  explicit Cohort(Source& source) : source_(&source) {}

 private:
  Source* source_;
};

// `size` counts the scope. It is asked for if null.
CohortPtr cohort_of_records(Source& source, ScopePtr scope, const Question* size = nullptr);

// Fails the node, and gives nobody, if it cannot count the entity.
CohortPtr cohort_of_entities(Source& source, const Entity& entity, const Filter& filter);

// The one or the other, as `entity` is null or not.
CohortPtr cohort_of(Source& source, const Entity* entity, const Filter& filter);

}  // namespace crosstally
