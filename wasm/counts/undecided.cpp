#include "crosstally/counts/undecided.hpp"

#include "crosstally/translate/localize.hpp"

namespace crosstally {
namespace {

bool is_lacked(const Filter& clause, const Vocabulary& vocabulary) {
  const bool needs_no_field = clause.op == Op::native || clause.op == Op::not_available ||
                              (clause.op == Op::terms && clause.values.empty());
  if (!clause.is_leaf() || needs_no_field) return false;
  auto local = localize_leaf(clause, vocabulary.find(clause.field));
  return local && !*local;
}

// The filter with each clause that the node cannot judge settled so that the whole is likeliest to
// hold, or to fail.
Filter settle(const Filter& filter, const Vocabulary& vocabulary, bool to_hold) {
  if (is_lacked(filter, vocabulary)) return to_hold ? everything() : nothing();
  if (filter.is_leaf()) return filter;
  const bool negates = filter.op != Op::all_of && filter.op != Op::any_of;
  Filter group{.op = filter.op, .field = filter.field};
  for (const Filter& child : filter.children) {
    group.children.push_back(settle(child, vocabulary, to_hold != negates));
  }
  return group;
}

bool has_lacked_clause(const Filter& filter, const Vocabulary& vocabulary) {
  return is_lacked(filter, vocabulary) ||
         std::ranges::any_of(filter.children, [&](const Filter& child) {
           return has_lacked_clause(child, vocabulary);
         });
}

}  // namespace

Undecided::Undecided(Source& source, const Filter& filter) {
  if (source.lacking().empty() || !has_lacked_clause(filter, source.vocabulary())) return;
  const auto ask = [&](bool to_hold) {
    const ScopePtr scope = source.scope(settle(filter, source.vocabulary(), to_hold));
    return AskedCount(source.ask_count(scope), source.node());
  };
  possible_ = ask(true);
  certain_ = ask(false);
}

Count Undecided::count() const {
  if (!possible_) return 0;
  const Count possible = possible_->bounds().least;
  return possible - std::min(possible, certain_->bounds().most);
}

}  // namespace crosstally
