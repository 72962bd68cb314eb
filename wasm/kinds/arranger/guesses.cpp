#include "crosstally/kinds/arranger/guesses.hpp"

#include "crosstally/kinds/arranger/date_bounds.hpp"
#include "crosstally/kinds/arranger/field_uses.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally::arranger {
namespace {

// Empty unless the field's own parent may or may not be nested.
std::string_view doubtful_parent(const Field* field) {
  if (!field || !field->maybe_nested || notes_of(*field).has_plain_parent) return {};
  return std::string_view(field->name).substr(0, field->name.rfind('.'));
}

bool takes_several_clauses(const Filter& filter) {
  if (filter.op == Op::same_child) return filter.field.empty() && filter.children.size() > 1;
  return filter.lower && filter.upper && !(filter.lower->inclusive && filter.upper->inclusive);
}

// A clause needs a pivot if the facet counts its siblings, or if one child must meet several.
void find_pivots(const Filter& filter, std::string_view counted_parent, bool is_joint,
                 const Schema& schema, Strings& parents) {
  is_joint |= takes_several_clauses(filter);
  for (const Filter& child : filter.children) {
    find_pivots(child, counted_parent, is_joint, schema, parents);
  }
  if (!filter.is_leaf() || (!is_joint && counted_parent.empty())) return;
  const std::string_view parent = doubtful_parent(schema.find(filter.field));
  if (!parent.empty() && (is_joint || parent == counted_parent)) parents.emplace_back(parent);
}

Amendment learn_plain_parent(std::string_view parent, const Schema& schema) {
  const auto is_child = [name = std::string(parent)](const auto& entry) {
    return doubtful_parent(&entry.second) == name;
  };
  if (std::none_of(schema.fields().begin(), schema.fields().end(), is_child)) return {};
  return [is_child, has_ancestors = has(parent, ".")](Schema& amended) {
    for (auto& entry : amended.fields()) {
      if (!is_child(entry)) continue;
      edit_notes(entry.second).has_plain_parent = true;
      entry.second.maybe_nested = has_ancestors;
    }
  };
}

Amendment learn_text(std::string_view name, const Schema& schema) {
  const Field* field = schema.find(name);
  if (!field || !field->guessed) return {};
  Field text = *field;
  set_aside(text);
  return [text](Schema& amended) { amended.add(text); };
}

Amendment learn_version(Version version) {
  return [version](Schema& amended) { edit_notes(amended).version = version; };
}

// Arranger 2 fails on a clause or order that has only `fieldName`. Later versions would pass over a
// clause that has only `field`, so none is ever written that way.
Amendment learn_names(std::string_view message) {
  const std::string plain = replace_all(message, "\"", "'");
  if (has(plain, "Field 'field' is not defined")) return learn_version(Version::unknown);
  for (const std::string_view complaint :
       {"Field 'fieldName' is not defined", "Field field of required type", "(reading 'split')",
        "(reading 'reduce')", "property 'split' of undefined", "property 'reduce' of undefined"}) {
    if (has(plain, complaint)) return learn_version(Version::two);
  }
  return {};
}

Amendment learn_limit(std::string_view number, std::size_t NodeNotes::* limit) {
  const auto most = parse_count(number);
  if (!most || *most > SIZE_MAX) return {};
  return [limit, most = static_cast<std::size_t>(*most)](Schema& amended) {
    edit_notes(amended).*limit = most;
  };
}

}  // namespace

Failure ask_again_with(Amendment amendment) {
  Failure failure({reason::invalid_reply, "The node's counts keep contradicting each other."},
                  Remedy::amend);
  failure.amendment = std::move(amendment);
  return failure;
}

void set_aside(Field& field) {
  field.type = FieldType::text;
  field.guessed = false;
}

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  const auto start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

std::optional<Schema> presume_nesting(std::span<const Probe> probes, const Schema& schema) {
  Strings parents;
  for (const Probe& probe : probes) {
    if (probe.scope->filter.is_everything() && !probe.entity_scope) continue;
    const std::string_view counted_parent = doubtful_parent(schema.find(aggregated_field(probe)));
    for (const ScopePtr& scope : {probe.scope, probe.entity_scope}) {
      if (scope) find_pivots(scope->filter, counted_parent, false, schema, parents);
    }
  }
  if (parents.empty()) return {};
  sort_unique(parents);
  Schema presumed = schema;
  for (auto& [name, field] : presumed.fields()) {
    const std::string_view parent = doubtful_parent(&field);
    if (is_among(parent, parents)) field.nested_path = parent;
  }
  return presumed;
}

Amendment correct_guess(std::string_view message, std::span<const Probe> probes,
                        const Schema& schema) {
  if (const auto parent = between(message, "Invalid pivot field \"", "\""); !parent.empty()) {
    return learn_plain_parent(parent, schema);
  }
  if (const auto name = between(message, "fielddata=true on [", "]"); !name.empty()) {
    return learn_text(name, schema);
  }
  if (has(message, "Query depth limit exceeded")) {
    return learn_limit(between(message, "exceeds maximum of ", "."), &NodeNotes::most_depth);
  }
  if (has(message, "Query alias limit exceeded")) {
    return learn_limit(between(message, "maximum allowed is ", "."), &NodeNotes::most_aliases);
  }
  if (auto names = learn_names(message)) return names;
  return learn_date_format(message, probes, schema);
}

}  // namespace crosstally::arranger
