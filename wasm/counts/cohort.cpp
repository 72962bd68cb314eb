#include "crosstally/counts/cohort.hpp"

namespace crosstally {

Bounds AskedCount::bounds() const {
  const Answer* answer = question_->answer();
  if (!answer) return Bounds::at_least(0);
  return {answer->count, sum_of(answer->count, answer->undercount)};
}

void AskedCount::explain(Causes& causes) const {
  if (!bounds().is_exact()) causes.add_doubt(*question_, *node_);
}

AskedCount Cohort::count(const Filter& filter) const {
  return {source_->ask_optional({.scope = source_->narrow(scope_, filter)}), node()};
}

}  // namespace crosstally
