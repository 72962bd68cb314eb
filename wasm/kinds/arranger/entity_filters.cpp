#include "crosstally/kinds/arranger/entity_filters.hpp"

#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"

namespace crosstally::arranger {
namespace {

// Records, and the clauses at the root of their SQON by which Arranger narrows their children.
struct Narrowing {
  Filter records;
  Json clauses = Json::array();
};

class EntityFilterWriter {
 public:
  EntityFilterWriter(const Probe& probe, const Schema& schema)
      : probe_(&probe), schema_(&schema), id_(schema.find(canonical_name(probe.entity_id))) {
    const std::string_view name = id_->name;
    outermost_ = id_->maybe_nested ? name.substr(0, name.find('.'))
                                   : schema.outermost_nested(id_->nested_path);
  }

  Result<EntityFilters> write() const {
    Narrowing common{probe_->scope->filter};
    if (!probe_->entity_scope) return exactly(common);
    const std::vector<Filter> others = take_plain_clauses(common);
    if (others.empty()) return exactly(common);
    // A further clause at the root would be one more choice.
    if (others.size() == 1 && common.clauses.empty() && notes_of(*id_).id_parts == 1) {
      if (auto choice = as_choice(others[0])) {
        common.clauses.push_back(std::move(*choice));
        return exactly(common);
      }
    }
    if (others.size() == 1 && notes_of(*id_).id_parts == 1) {
      if (auto halves = in_halves(common, others[0])) return std::move(*halves);
    }
    if (is_narrowable() && notes_of(*id_).one_child_proof != OneChildProof::none) {
      const Filter& filter = probe_->entity_scope->filter;
      if (auto whole = exactly({both(probe_->scope->filter, filter)})) {
        whole->needs_one_child = true;
        whole->may_miss_sharing = fingerprint(loosened(filter)) != fingerprint(filter);
        return whole;
      }
    }
    return within_bounds(common, others);
  }

 private:
  // Arranger narrows only at the first level of nesting.
  bool is_narrowable() const { return id_->nested_path == outermost_; }

  bool is_about_children(const Filter& filter) const {
    return filter.field == outermost_ || filter.field.starts_with(concat({outermost_, "."})) ||
           std::ranges::any_of(filter.children,
                               [&](const Filter& child) { return is_about_children(child); });
  }

  // In a record that is cut down to one child, "some child meets these" is just "these hold".
  Filter for_one_child(const Filter& filter) const {
    if (filter.is_leaf() || !is_about_children(filter)) return filter;
    const bool is_pivot = filter.op == Op::same_child;
    if (is_pivot && (filter.field != id_->nested_path || filter.field.empty())) return filter;
    std::vector<Filter> children;
    for (const Filter& child : filter.children) children.push_back(for_one_child(child));
    return combine(is_pivot ? Op::all_of : filter.op, std::move(children));
  }

  // Null unless the filter is one clause on a sibling of the id, or its negation.
  Json sibling_clauses(const Filter& filter) const {
    const bool is_negated = filter.op == Op::none_of && filter.children.size() == 1;
    const Filter& clause = is_negated ? filter.children[0] : filter;
    const Field* field = clause.is_leaf() ? schema_->find(canonical_name(clause.field)) : nullptr;
    if (!is_narrowable() || !field || field->nested_path != id_->nested_path) return {};
    return write_child_clauses(clause, is_negated, *schema_);
  }

  // False if the clause is about the children, and Arranger cannot narrow by it.
  bool take(const Filter& clause, Narrowing& narrowing) const {
    if (!is_about_children(clause)) {
      narrowing.records = both(std::move(narrowing.records), clause);
      return true;
    }
    const Json clauses = sibling_clauses(clause);
    for (const Json& each : clauses) narrowing.clauses.push_back(each);
    return !clauses.is_null();
  }

  // Gives the clauses that could not be taken.
  std::vector<Filter> take_plain_clauses(Narrowing& narrowing) const {
    const Filter filter = for_one_child(probe_->entity_scope->filter);
    std::vector<Filter> clauses;
    for (const Filter& clause : clauses_of(filter)) {
      if (clause.op != Op::none_of) {
        clauses.push_back(clause);
        continue;
      }
      for (const Filter& child : clause.children) clauses.push_back(negate(child));
    }
    std::erase_if(clauses, [&](const Filter& clause) { return take(clause, narrowing); });
    return clauses;
  }

  // Arranger keeps the children that meet any clause on a field directly under their path.
  std::optional<Json> as_choice(const Filter& filter) const {
    if (filter.op != Op::any_of || filter.is_nothing()) return {};
    Json choices = Json::array();
    for (const Filter& child : filter.children) {
      Json clauses = sibling_clauses(child);
      if (clauses.size() != 1) return {};
      const auto& name = clauses[0]["content"]["fieldName"].get_ref<const std::string&>();
      if (name.rfind('.') != id_->nested_path.size()) return {};
      choices.push_back(std::move(clauses[0]));
    }
    return sqon_group("or", std::move(choices));
  }

  // A keyword's missing bucket is a choice: no value, or the bucket's own key stored as one. Beside
  // other clauses Arranger cannot narrow by a choice, but it can by each half, and one is rare.
  std::optional<EntityFilters> in_halves(const Narrowing& common, const Filter& choice) const {
    const std::vector<Filter>& halves = choice.children;
    if (choice.op != Op::any_of || halves.size() != 2 || halves[0].op != Op::missing ||
        halves[1].values != Strings{std::string(missing_key)}) {
      return {};
    }
    Narrowing absent = common;
    Narrowing stored = common;
    if (!take(halves[0], absent) || !take(halves[1], stored)) return {};
    auto filters = exactly(absent);
    auto rest = exactly(stored);
    if (!filters || !rest) return {};
    filters->rest = std::move(rest->at_most);
    return std::move(*filters);
  }

  // Holds for every record with a child that meets the filter. Another child may undo a negation.
  Filter loosened(const Filter& filter) const {
    if (filter.op == Op::none_of && is_about_children(filter)) return everything();
    if (filter.op != Op::all_of && filter.op != Op::any_of) {
      return write_sqon(filter, *schema_) ? filter : everything();
    }
    std::vector<Filter> children;
    for (const Filter& child : filter.children) children.push_back(loosened(child));
    return combine(filter.op, std::move(children));
  }

  Result<EntityFilters> within_bounds(const Narrowing& common,
                                      const std::vector<Filter>& others) const {
    Narrowing wider = common;
    Narrowing narrower = common;
    // Ids that come in parts leave no room for a second set of searches.
    bool has_narrower = notes_of(*id_).id_parts == 1;
    for (const Filter& clause : others) {
      wider.records = both(std::move(wider.records), loosened(clause));
      const auto is_taken = [&](const Filter& choice) { return take(choice, narrower); };
      has_narrower &= clause.op == Op::any_of && std::ranges::any_of(clause.children, is_taken);
    }
    auto filters = exactly(wider);
    if (!filters) return filters;
    filters->is_exact = false;
    if (auto lower = exactly(narrower); lower && has_narrower) filters->at_least = lower->at_most;
    return filters;
  }

  Result<EntityFilters> exactly(const Narrowing& narrowing) const {
    auto records = write_sqon(narrowing.records, *schema_);
    if (!records) return records.error();
    Json all = narrowing.clauses;
    if (!records->is_null()) all.push_back(std::move(*records));
    return EntityFilters{.at_most = sqon_group("and", std::move(all))};
  }

  const Probe* probe_;
  const Schema* schema_;
  const Field* id_;
  std::string_view outermost_;  // the path under which a record may differ from entity to entity
};

}  // namespace

Result<EntityFilters> entity_filters(const Probe& probe, const Schema& schema) {
  return EntityFilterWriter(probe, schema).write();
}

}  // namespace crosstally::arranger
