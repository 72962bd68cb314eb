#include "crosstally/counts/substitute.hpp"

namespace crosstally {
namespace {

Filter substitute_within(const Filter& filter, const Substitution& substitution, bool is_negated) {
  if (auto replacement = substitution(filter, is_negated)) return std::move(*replacement);
  if (filter.is_leaf()) return filter;
  const bool joins = filter.op == Op::all_of || filter.op == Op::any_of;
  const bool negates = !joins && filter.op != Op::has;
  Filter group{.op = filter.op,
               .field = filter.field,
               .values = filter.values,
               .ignores_pivot = filter.ignores_pivot};
  for (const Filter& child : filter.children) {
    group.children.push_back(substitute_within(child, substitution, is_negated != negates));
  }
  // Folding would lose a pivot, and what a clause means under one.
  const bool can_fold =
      (joins || filter.op == Op::none_of) && filter.field.empty() && !filter.ignores_pivot;
  return can_fold ? combine(group.op, std::move(group.children)) : group;
}

}  // namespace

Filter substitute(const Filter& filter, const Substitution& substitution) {
  return substitute_within(filter, substitution, false);
}

Filter settle(const Filter& filter, const std::function<bool(const Filter&)>& is_chosen,
              bool to_hold) {
  return substitute(filter, [&](const Filter& clause, bool is_negated) -> std::optional<Filter> {
    if (!is_chosen(clause)) return {};
    return to_hold != is_negated ? everything() : nothing();
  });
}

bool has_clause(const Filter& filter, const std::function<bool(const Filter&)>& is_chosen) {
  return is_chosen(filter) || std::ranges::any_of(filter.children, [&](const Filter& child) {
           return has_clause(child, is_chosen);
         });
}

}  // namespace crosstally
