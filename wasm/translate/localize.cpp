#include "crosstally/translate/localize.hpp"

#include "crosstally/translate/pivot.hpp"

namespace crosstally {
namespace {

class Localizer {
 public:
  Localizer(const Vocabulary& vocabulary, Strings& lacking)
      : vocabulary_(vocabulary), lacking_(lacking) {}

  MaybeProblem problem;

  Filter convert(const Filter& filter) {
    if (filter.op == Op::native) return filter;
    if (filter.is_leaf()) return convert_leaf(filter);
    if (filter.op == Op::not_in) return combine(Op::none_of, convert_children(filter));
    if (filter.ignores_pivot) return convert_for_all_children(filter);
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
    if (vocabulary_.is_record_id(clause.field)) return convert_id_clause(clause);
    const NodeField target = vocabulary_.find(clause.field);
    auto local = localize_leaf(clause, target);
    if (!local) return fail(std::move(local.error()));
    std::optional<Filter>& converted = *local;
    if (!converted) {
      lacking_.push_back(clause.field);
      return clause.op == Op::not_available ? everything() : nothing();
    }
    const auto is_parent = [&](const Pivot& pivot) { return pivot.is_parent_of(*target.field); };
    if (!target.field || !target.field->has_children() || std::ranges::any_of(pivots_, is_parent)) {
      return std::move(*converted);
    }
    return across_children(std::move(*converted), *target.field);
  }

  Filter convert_id_clause(const Filter& clause) {
    if (clause.op == Op::terms) return clause;
    if (clause.op == Op::missing || clause.op == Op::not_available) return nothing();
    return fail({reason::invalid_request, "A clause on _id must list whole ids."});
  }

  // A kind reads `missing` on a nested field as "some child has no value".
  static Filter across_children(Filter local, const Field& field) {
    if (local.op == Op::missing) return has_no_value(field);
    if (local.is_leaf()) return local;
    for (Filter& child : local.children) child = across_children(std::move(child), field);
    return combine(local.op, std::move(local.children));
  }

  // The mark keeps the clause out of the pivots around it. It is on a group of its own, because
  // `negate` unwraps a negation.
  Filter convert_for_all_children(const Filter& filter) {
    std::vector<Pivot> outer = std::exchange(pivots_, {});
    Filter local = combine(Op::none_of, convert_children(filter));
    pivots_ = std::move(outer);
    if (pivots_.empty()) return local;
    return {.op = Op::not_in, .children = {negate(std::move(local))}, .ignores_pivot = true};
  }

  static Filter without_marks(Filter filter) {
    if (filter.is_leaf() || filter.op == Op::same_child) return filter;
    for (Filter& child : filter.children) child = without_marks(std::move(child));
    return combine(filter.ignores_pivot ? Op::none_of : filter.op, std::move(filter.children));
  }

  Filter convert_pivot(const Filter& group) {
    auto pivot = find_pivot(group, vocabulary_);
    if (!pivot) return fail(std::move(pivot.error()));
    if (is_among_pivots(pivot->path)) return combine(group.op, convert_children(group));

    pivots_.push_back(*pivot);
    std::vector<Filter> clauses = convert_children(group);
    pivots_.pop_back();

    // As in Arranger, `not` with a pivot negates its clauses on the child as one, and each other
    // clause by itself.
    std::vector<Filter> parts;
    std::vector<Filter> held;
    for (Filter& clause : clauses) {
      (pivot->concerns(clause) ? held : parts).push_back(std::move(clause));
    }
    if (!held.empty()) {
      auto child = on_one_child(combine(Op::all_of, std::move(held)), *pivot);
      if (!child) return fail(std::move(child.error()));
      parts.push_back(std::move(*child));
    }
    Filter local = combine(group.op, std::move(parts));
    return pivots_.empty() ? without_marks(std::move(local)) : local;
  }

  bool is_among_pivots(const std::string& path) const {
    return std::ranges::find(pivots_, path, &Pivot::path) != pivots_.end();
  }

  Filter fail(Problem cause) {
    if (!problem) problem = std::move(cause);
    return nothing();
  }

  const Vocabulary& vocabulary_;
  Strings& lacking_;
  std::vector<Pivot> pivots_;  // around the clause that is being converted
};

}  // namespace

Result<Filter> localize(const Filter& filter, const Vocabulary& vocabulary, Strings& lacking) {
  Localizer localizer(vocabulary, lacking);
  Filter local = localizer.convert(filter);
  if (localizer.problem) return *localizer.problem;
  return local;
}

Result<Filter> localize_fixed(const Filter& filter, const Vocabulary& vocabulary) {
  const Vocabulary own = vocabulary.unmapped();
  const auto refusal = [](std::string_view name, std::string_view cause) {
    return Problem{reason::unsupported,
                   concat({"The node's fixed filter names ", quote(name), ", ", cause})};
  };
  Strings names;
  collect_fields(filter, names);
  for (const std::string& name : names) {
    const NodeField target = own.find(name);
    if (!target.field) return refusal(name, "which is not one of its fields.");
    if (!target.has_whole_values) {
      return refusal(name, "which it splits into words. Filter on a keyword field.");
    }
    if (target.field->guessed && !target.field->is_numeric()) {
      return refusal(name, "which it may split into words. Declare the node's fields.");
    }
  }
  Strings lacking;
  auto local = localize(filter, own, lacking);
  if (!local) return Problem{reason::unsupported, std::move(local.error().message)};
  if (!lacking.empty()) return refusal(lacking[0], "whose type does not allow that clause.");
  return local;
}

}  // namespace crosstally
