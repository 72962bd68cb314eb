#include "crosstally/translate/localize.hpp"

#include "crosstally/base/limits.hpp"

namespace crosstally {
namespace {

// Clauses that one nested child must meet together. A list of these is a choice among them.
using Conjunction = std::vector<Filter>;
using Alternatives = std::vector<Conjunction>;

Alternatives pair_up(const Alternatives& left, const Alternatives& right) {
  Alternatives pairs;
  for (const Conjunction& first : left) {
    for (const Conjunction& second : right) {
      if (pairs.size() > limits::same_child_alternatives) return pairs;
      Conjunction& pair = pairs.emplace_back(first);
      for (const Filter& clause : second) pair.push_back(clause);
    }
  }
  return pairs;
}

// Nothing for a filter that speaks of all children at once, as a negation does.
std::optional<Alternatives> alternatives_of(const Filter& filter) {
  if (filter.op == Op::none_of) return {};
  if (filter.op == Op::same_child) return Alternatives{filter.children};
  if (filter.is_leaf()) return Alternatives{Conjunction{filter}};
  Alternatives all = filter.op == Op::all_of ? Alternatives(1) : Alternatives();
  for (const Filter& child : filter.children) {
    auto choices = alternatives_of(child);
    if (!choices) return {};
    if (filter.op == Op::all_of) {
      all = pair_up(all, *choices);
    } else {
      for (Conjunction& choice : *choices) all.push_back(std::move(choice));
    }
  }
  return all;
}

void flatten_and(const Filter& group, std::vector<const Filter*>& clauses) {
  for (const Filter& child : group.children) {
    if (group.op == Op::all_of && child.op == Op::all_of &&
        (child.field.empty() || child.field == group.field)) {
      flatten_and(child, clauses);
    } else {
      clauses.push_back(&child);
    }
  }
}

class Localizer {
 public:
  Localizer(const Vocabulary& vocabulary, Strings& lacking)
      : vocabulary_(vocabulary), lacking_(lacking) {}

  MaybeProblem problem;

  Filter convert(const Filter& filter) {
    if (filter.op == Op::native) return filter;
    if (filter.is_leaf()) return convert_leaf(filter);
    if (filter.op == Op::some_not) return convert_some_not(filter);
    if (!filter.field.empty()) return convert_pivot(filter);
    return combine(filter.op, convert_children(filter));
  }

 private:
  std::vector<Filter> convert_children(const Filter& group) {
    std::vector<Filter> children;
    children.reserve(group.children.size());
    for (const Filter& child : group.children) children.push_back(convert(child));
    return children;
  }

  Filter convert_leaf(const Filter& clause) {
    if (clause.op == Op::terms && clause.values.empty()) return nothing();
    auto local = localize_leaf(clause, vocabulary_.find(clause.field));
    if (!local) return fail(std::move(local.error()));
    std::optional<Filter>& converted = *local;
    if (converted) return std::move(*converted);
    lacking_.push_back(clause.field);
    return clause.op == Op::not_available ? everything() : nothing();
  }

  Filter convert_some_not(const Filter& filter) {
    Filter excluded = combine(Op::any_of, convert_children(filter));
    const Field* field = vocabulary_.find(filter.field).field;
    if (!field || !field->has_children() || excluded.is_everything() || excluded.is_nothing()) {
      return negate(std::move(excluded));
    }
    Filter child{.op = Op::same_child, .field = field->nested_path};
    if (excluded.is_leaf()) {
      child.children.push_back(negate(std::move(excluded)));
    } else {
      for (Filter& clause : excluded.children) child.children.push_back(negate(std::move(clause)));
    }
    return child;
  }

  // The clauses under the pivot hold on one child; the rest stand beside them.
  Filter convert_pivot(const Filter& group) {
    const std::string prefix = group.field + '.';
    std::vector<const Filter*> clauses;
    flatten_and(group, clauses);
    std::vector<Filter> parts;
    std::optional<Alternatives> together;
    const Field* sample = nullptr;
    for (const Filter* clause : clauses) {
      Strings fields;
      collect_fields(*clause, fields);
      const auto is_under = [&](const std::string& field) { return field.starts_with(prefix); };
      Filter local = convert(*clause);
      const bool is_held = !fields.empty() && std::all_of(fields.begin(), fields.end(), is_under);
      const auto choices = is_held ? alternatives_of(local) : std::nullopt;
      if (!choices) {
        parts.push_back(std::move(local));
        continue;
      }
      if (!sample) sample = vocabulary_.find(fields[0]).field;
      together = together ? pair_up(*together, *choices) : *choices;
      if (together->size() > limits::same_child_alternatives) {
        return fail({reason::invalid_request,
                     concat({"The clauses under the pivot ", quote(group.field),
                             " combine in more than the limit of ",
                             format_count(limits::same_child_alternatives), " ways."})});
      }
    }
    if (together) parts.push_back(on_one_child(std::move(*together), group.field, sample));
    return combine(group.op, std::move(parts));
  }

  Filter on_one_child(Alternatives choices, const std::string& pivot, const Field* sample) {
    const bool is_renamed =
        sample && !sample->nested_path.empty() && !sample->name.starts_with(pivot + '.');
    std::vector<Filter> any;
    for (Conjunction& clauses : choices) {
      if (clauses.empty() || (clauses.size() == 1 && clauses[0].is_leaf())) {
        any.push_back(combine(Op::all_of, std::move(clauses)));
      } else if (sample && !sample->has_children()) {
        return fail({reason::unsupported,
                     concat({"The pivot ", quote(pivot), " is not a nested field on this node."})});
      } else {
        any.push_back({.op = Op::same_child,
                       .field = is_renamed ? sample->nested_path : pivot,
                       .children = std::move(clauses)});
      }
    }
    return combine(Op::any_of, std::move(any));
  }

  Filter fail(Problem cause) {
    if (!problem) problem = std::move(cause);
    return nothing();
  }

  const Vocabulary& vocabulary_;
  Strings& lacking_;
};

}  // namespace

Result<Filter> localize(const Filter& filter, const Vocabulary& vocabulary, Strings& lacking) {
  Localizer localizer(vocabulary, lacking);
  Filter local = localizer.convert(filter);
  if (localizer.problem) return *localizer.problem;
  return local;
}

}  // namespace crosstally
