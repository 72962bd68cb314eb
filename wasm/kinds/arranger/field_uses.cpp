#include "crosstally/kinds/arranger/field_uses.hpp"

#include "crosstally/kinds/arranger/served.hpp"

namespace crosstally::arranger {
namespace {

constexpr std::size_t most_noted_values = 20;

class UseFinder {
 public:
  explicit UseFinder(const Schema& schema) : schema_(&schema) {}

  void add(const Probe& probe) {
    add_clauses(probe.scope->filter, probe.only);
    if (probe.entity_scope) add_clauses(probe.entity_scope->filter, probe.only);
    FieldUse* use = use_of(aggregated_field(probe));
    if (!use) return;
    use->is_entity_id |= !probe.entity_id.empty();
    use->is_aggregated = true;
    use->is_listed |= probe.measure == Measure::terms;
  }

  FieldUses take() { return std::move(uses_); }

 private:
  void add_clauses(const Filter& filter, const Strings& looked_up) {
    for (const Filter& child : filter.children) add_clauses(child, looked_up);
    if (!filter.is_leaf() || filter.op == Op::text || filter.op == Op::native) return;
    FieldUse* use = use_of(filter.field);
    if (!use) return;
    use->is_filtered = true;
    if (filter.op == Op::range) use->range = &filter;
    // A look-up reads its counts by key, so it does not matter what else its clause matches.
    if (filter.op != Op::terms || filter.values == looked_up) return;
    for (const std::string& value : filter.values) {
      if (use->values.size() == most_noted_values) break;
      if (!is_among(value, use->values)) use->values.push_back(value);
    }
  }

  FieldUse* use_of(std::string_view name) {
    const Field* field = name.empty() ? nullptr : schema_->find(canonical_name(name));
    if (!field || field->type == FieldType::text) return nullptr;
    const auto found = std::ranges::find(uses_, field, &FieldUse::field);
    return found == uses_.end() ? &uses_.emplace_back(FieldUse{.field = field}) : &*found;
  }

  const Schema* schema_;
  FieldUses uses_;
};

}  // namespace

FieldUses field_uses(std::span<const Probe> probes, const Schema& schema) {
  if (is_served(schema)) return {};
  UseFinder finder(schema);
  for (const Probe& probe : probes) finder.add(probe);
  return finder.take();
}

const FieldUse* find_use(const FieldUses& uses, const Field& field) {
  const auto found = std::ranges::find(uses, &field, &FieldUse::field);
  return found == uses.end() ? nullptr : &*found;
}

}  // namespace crosstally::arranger
