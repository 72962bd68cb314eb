#include "crosstally/counts/undecided.hpp"

#include "crosstally/counts/substitute.hpp"
#include "crosstally/translate/localize.hpp"

namespace crosstally {
namespace {

bool is_lacked(const Filter& clause, const Vocabulary& vocabulary) {
  const bool needs_no_field = clause.op == Op::native || clause.op == Op::not_available ||
                              (clause.op == Op::terms && clause.values.empty()) ||
                              vocabulary.is_record_id(clause.field);
  if (!clause.is_leaf() || needs_no_field) return false;
  auto local = localize_leaf(clause, vocabulary.find(clause.field));
  return local && !*local;
}

}  // namespace

Undecided::Undecided(Source& source, const Entity* entity, const Filter& filter) {
  const auto is_open = [&](const Filter& clause) { return is_lacked(clause, source.vocabulary()); };
  if (source.lacking().empty() || !has_clause(filter, is_open)) return;
  possible_ = cohort_of(source, entity, settle(filter, is_open, true));
  certain_ = cohort_of(source, entity, settle(filter, is_open, false));
}

Count Undecided::count() const {
  if (!possible_) return 0;
  const Count possible = possible_->size().bounds().least;
  const Count undecided = possible - std::min(possible, certain_->size().bounds().most);
  return possible_->size().conceal(Bounds::at_least(undecided)).least;
}

}  // namespace crosstally
