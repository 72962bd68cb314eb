// The indices behind a pattern may disagree on a field. It is left out unless they agree on our
// type, and on which of its parents are nested.
#include <map>

#include "crosstally/base/written_index.hpp"
#include "crosstally/kinds/opensearch/discovery.hpp"

namespace crosstally::opensearch {
namespace {

// For each name, an object with a member for each type that the field has in some index.
using FieldCaps = std::map<std::string_view, Value>;

Strings texts_of(Value list) {
  Strings texts;
  for (const Value item : list) texts.emplace_back(item.text());
  sort_unique(texts);
  return texts;
}

// The field as the indices of one type have it.
std::optional<Field> typed_field(std::string_view name, Value type) {
  auto field = field_of_type(name, type.name());
  if (!field || type["metadata_field"].is_true() || name == "_doc_count") return {};
  FieldNotes& notes = edit_notes(*field);
  notes.is_indexed = type["searchable"].is_true();
  if (type.name() == "half_float") notes.rounding = Rounding::half;
  if (type.name() == "scaled_float") notes.rounding = Rounding::scaled;
  // OpenSearch lists the index's name as the value of a constant. Elasticsearch, which lists it
  // rightly, calls it a keyword.
  field->is_listable = type["aggregatable"].is_true() && type.name() != "constant_keyword";
  if (field->type == FieldType::text) return field;
  if (!field->is_listable && (field->is_numeric() || !notes.is_indexed)) return {};
  return field;
}

// False if the two cannot be counted as one field.
bool reconcile(Field& field, const Field& other) {
  FieldNotes& notes = edit_notes(field);
  if (field.type != other.type) return false;
  for (const Rounding rounding : {notes.rounding, notes_of(other).rounding}) {
    if (rounding == Rounding::half || rounding == Rounding::scaled) return false;
  }
  if (field.storage == Storage::float32 || other.storage == Storage::float32) {
    notes.rounding = Rounding::single;
  }
  if (field.storage != other.storage) field.storage = Storage::unknown;
  field.is_listable &= other.is_listable;
  notes.is_indexed &= notes_of(other).is_indexed;
  return true;
}

std::optional<Field> agreed_field(Value types) {
  std::optional<Field> agreed;
  for (const Value type : types) {
    if (type.name() == "unmapped") continue;
    auto field = typed_field(types.name(), type);
    if (!field || (agreed && !reconcile(*field, *agreed))) return {};
    agreed = std::move(field);
  }
  if (!agreed) return {};
  FieldNotes& notes = edit_notes(*agreed);
  notes.unmapped_in = texts_of(types["unmapped"]["indices"]);
  // Until the mapping shows that it skips no value.
  notes.ignored_as = {agreed->name};
  return agreed;
}

bool holds_fields(Value type) {
  return type.name() == "object" || type.name() == "nested" || type.name() == "unmapped";
}

// Notes where a multi-field, such as `title.keyword`, has its values. False if an index keeps them
// out of reach in a field above, as a flat_object does.
bool trace_parents(Field& field, const FieldCaps& caps, const Schema& schema) {
  FieldNotes& notes = edit_notes(field);
  for (auto name = parent_name(field.name); !name.empty(); name = parent_name(name)) {
    const auto types = caps.find(name);
    if (types == caps.end()) continue;
    if (const Field* parent = schema.find(canonical_name(name))) {
      notes.source = name;
      if (parent->type == FieldType::text && field.type == FieldType::keyword &&
          notes_of(*parent).is_indexed) {
        // The words show which records have a value, even in an index without the twin.
        notes.words = name;
        notes.unmapped_in = notes_of(*parent).unmapped_in;
        return true;
      }
    }
    for (const Value type : types->second) {
      if (holds_fields(type) || notes.unmapped_in.empty()) continue;
      const Strings indices = texts_of(type["indices"]);
      const auto lacks_field = [&](const std::string& index) {
        return std::ranges::binary_search(notes.unmapped_in, index);
      };
      if (indices.empty() || std::ranges::any_of(indices, lacks_field)) return false;
    }
  }
  return true;
}

void erase_fields_under(std::string_view parent, Schema& schema) {
  Schema::Fields& all = schema.fields();
  const std::string name = canonical_name(parent);
  // The names that start with the parent's and a dot: '/' is the next character.
  all.erase(all.lower_bound(name + '.'), all.lower_bound(name + '/'));
}

// In an index of our own writer, a field whose types have varied is read from its keyword twin.
void use_written_twin(std::string_view name, bool is_one_index, Schema& schema) {
  const std::string canonical = canonical_name(name);
  // Another index may hold the field without a twin, and its values would count as missing.
  if (schema.fields().erase(canonical) == 0 || !is_one_index) return;
  Field field{.name = std::string(name)};
  FieldNotes& notes = edit_notes(field);
  notes.source = notes.twin = concat({written_index::twin_prefix, name});
  schema.add(std::move(field));
}

}  // namespace

bool is_named_by(std::string_view expression, std::string_view name) {
  while (!expression.empty()) {
    const std::string_view item = expression.substr(0, expression.find(','));
    if (item == "_all" || matches_glob(item, name)) return true;
    expression.remove_prefix(std::min(expression.size(), item.size() + 1));
  }
  return false;
}

Schema read_field_caps(Value body, std::string_view expression) {
  using written_index::twin_prefix;
  using written_index::varied_prefix;
  Schema schema;
  std::vector<IndexNotes>& indices = schema.notes().edit<SchemaNotes>().indices;
  for (const std::string& name : texts_of(body["indices"])) {
    // An alias may have a filter, until its definition shows that it has none.
    const bool is_direct = is_named_by(expression, name);
    indices.push_back({name, "", is_direct ? Strings() : Strings{std::string(expression)}});
  }

  FieldCaps caps;
  for (const Value types : body["fields"]) caps.emplace(types.name(), types);
  for (const auto& [name, types] : caps) {
    if (types["nested"]) schema.declare(name, "nested");
    if (name == written_index::state_field) {
      const Strings states = texts_of(types["keyword"]["meta"][written_index::refused_key]);
      schema.notes().edit<SchemaNotes>().has_refused_changes = is_among("true", states);
      continue;
    }
    if (name.starts_with(twin_prefix) || name.starts_with(varied_prefix)) continue;
    // A parent sorts before its multi-fields, so it is in the schema by now.
    auto field = agreed_field(types);
    if (field && trace_parents(*field, caps, schema)) schema.add(std::move(*field));
  }
  for (const auto& [name, types] : caps) {
    if (name.starts_with(varied_prefix)) {
      use_written_twin(name.substr(varied_prefix.size()), indices.size() == 1, schema);
    }
    if (types["nested"] && types["object"]) erase_fields_under(name, schema);
  }
  return schema;
}

}  // namespace crosstally::opensearch
