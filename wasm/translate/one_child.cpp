// `same_child` takes only clauses that must all hold, as Arranger can write no other. So a pivot's
// group is multiplied out into the ways in which a record can meet it.
#include "crosstally/base/limits.hpp"
#include "crosstally/translate/pivot.hpp"

namespace crosstally {
namespace {

struct Way {
  std::vector<Filter> on_child;
  std::vector<Filter> on_record;
};
using Ways = std::vector<Way>;

bool are_too_many(const Ways& ways) { return ways.size() > limits::same_child_alternatives; }

Ways pair_up(const Ways& left, const Ways& right) {
  Ways pairs;
  for (const Way& first : left) {
    for (const Way& second : right) {
      if (are_too_many(pairs)) return pairs;
      Way& pair = pairs.emplace_back(first);
      std::ranges::copy(second.on_child, std::back_inserter(pair.on_child));
      std::ranges::copy(second.on_record, std::back_inserter(pair.on_record));
    }
  }
  return pairs;
}

// The list stops growing once it is too long.
Ways ways_to_meet(const Filter& filter, bool is_negated, const Pivot& pivot) {
  const bool is_on_child = pivot.concerns(filter);
  if (!is_on_child || filter.is_leaf() || filter.op == Op::same_child) {
    Filter clause = filter;
    if (is_negated) clause = {.op = Op::none_of, .children = {filter}};
    Ways ways(1);
    (is_on_child ? ways[0].on_child : ways[0].on_record).push_back(std::move(clause));
    return ways;
  }
  const bool needs_all = (filter.op != Op::any_of) != is_negated;
  Ways ways(needs_all ? 1 : 0);
  for (const Filter& child : filter.children) {
    if (are_too_many(ways)) break;
    Ways choices = ways_to_meet(child, is_negated != (filter.op == Op::none_of), pivot);
    if (needs_all) {
      ways = pair_up(ways, choices);
    } else {
      std::ranges::move(choices, std::back_inserter(ways));
    }
  }
  return ways;
}

// An empty child has no children of its own.
bool holds_on_empty_child(const Filter& clause, const Pivot& pivot) {
  if (clause.op == Op::none_of) return !holds_on_empty_child(clause.children[0], pivot);
  return clause.op == Op::missing && std::ranges::any_of(pivot.fields, [&](const Field* field) {
           return field->name == clause.field && pivot.is_parent_of(*field);
         });
}

Result<Filter> some_child_meets(std::vector<Filter> clauses, const Pivot& pivot) {
  // These say "some child" by themselves.
  const bool is_plain = clauses.size() == 1 && clauses[0].op != Op::none_of &&
                        !holds_on_empty_child(clauses[0], pivot);
  if (clauses.empty() || is_plain) return combine(Op::all_of, std::move(clauses));
  if (!pivot.can_hold) {
    return Problem{reason::unsupported, concat({"The pivot ", quote(pivot.name),
                                                " is not a nested field on this node."})};
  }
  Filter child{.op = Op::same_child, .field = pivot.path, .children = std::move(clauses)};
  const auto needs_no_value = [&](const Filter& each) { return holds_on_empty_child(each, pivot); };
  if (!std::ranges::all_of(child.children, needs_no_value)) return child;

  // A record without children matches too. Those that have only empty ones already do.
  std::vector<Filter> empty;
  for (const Field* field : pivot.fields) empty.push_back(has_no_value(*field));
  return either(std::move(child), combine(Op::all_of, std::move(empty)));
}

}  // namespace

Filter has_no_value(const Field& field) {
  Filter missing = leaf(Op::missing, field.name);
  if (!field.has_children()) return missing;
  return negate(
      {.op = Op::same_child, .field = field.nested_path, .children = {negate(std::move(missing))}});
}

Result<Filter> on_one_child(const Filter& local, const Pivot& pivot) {
  Ways ways = ways_to_meet(local, false, pivot);
  if (are_too_many(ways)) {
    return Problem{reason::invalid_request,
                   concat({"The clauses under the pivot ", quote(pivot.name),
                           " combine in more than the limit of ",
                           format_count(limits::same_child_alternatives), " ways."})};
  }
  std::vector<Filter> choices;
  for (Way& way : ways) {
    auto child = some_child_meets(std::move(way.on_child), pivot);
    if (!child) return child;
    choices.push_back(both(std::move(*child), combine(Op::all_of, std::move(way.on_record))));
  }
  return combine(Op::any_of, std::move(choices));
}

}  // namespace crosstally
