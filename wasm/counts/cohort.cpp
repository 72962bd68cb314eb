#include "crosstally/counts/cohort.hpp"

namespace crosstally {
namespace {

class RecordCohort final : public Cohort {
 public:
  RecordCohort(Source& source, ScopePtr scope, const Question* size)
      : Cohort(source), scope_(std::move(scope)), size_(source.node(), {{size}}) {}

  const AskedCount& size() const override { return size_; }
  const ScopePtr& scope() const override { return scope_; }
  bool can_list() const override { return true; }

  AskedCount count(const Filter& filter) const override {
    return {node(), {{source().ask_optional({.scope = narrowed(filter)})}}};
  }

  CohortPtr narrow(const Filter& filter) const override {
    return cohort_of_records(source(), narrowed(filter));
  }

  const Question* ask_list(Probe terms, const Filter& filter) const override {
    terms.scope = narrowed(filter);
    return source().ask_optional(std::move(terms));
  }

 private:
  ScopePtr narrowed(const Filter& filter) const {
    return filter.is_everything() ? scope_ : source().narrow(scope_, filter);
  }

  ScopePtr scope_;
  AskedCount size_;
};

}  // namespace

CohortPtr cohort_of_records(Source& source, ScopePtr scope, const Question* size) {
  if (!size) size = source.ask_optional({.scope = scope});
  return std::make_shared<const RecordCohort>(source, std::move(scope), size);
}

CohortPtr cohort_of(Source& source, const Entity* entity, const Filter& filter) {
  return entity ? cohort_of_entities(source, *entity, filter)
                : cohort_of_records(source, source.scope(filter));
}

}  // namespace crosstally
