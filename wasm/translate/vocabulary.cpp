#include "crosstally/translate/vocabulary.hpp"

#include "crosstally/config/node_reader.hpp"

namespace crosstally {
namespace {

bool is_key_of_type(std::string_view key, const Field& field) {
  if (field.type == FieldType::boolean) return key == "true" || key == "false";
  const auto number = parse_number(key);
  return !field.is_numeric() || (number && (is_integer_text(key) || format_number(*number) == key));
}

// The dictionary's own values say nothing about a node that cannot store them.
bool gives_values(const NodeField& found) {
  if (!found.mapping) return false;
  return std::ranges::any_of(found.mapping->codes(), [&](const auto& entry) {
    const Code& code = entry.second;
    if (!code.value || !found.entry) return code.value.has_value();
    const bool is_band = !found.entry->bands.empty() && code.value == code.spelling;
    return is_key_of_type(code.spelling, *found.field) && !(is_band && found.field->is_numeric());
  });
}

// Whether a node whose type is not the dictionary's can still serve the field. A keyword without
// listed values may be stored as anything that reads as one, as an id is often a number.
bool serves_as_it_is(const NodeField& found) {
  if (found.type == FieldType::text) return !found.network.is_numeric();
  return found.entry->type == FieldType::keyword && found.entry->positions.empty() &&
         found.type != FieldType::date;
}

bool fits_dictionary(const NodeField& found) {
  const auto is_textual = [](FieldType type) {
    return type == FieldType::keyword || type == FieldType::text;
  };
  const FieldType wanted = found.entry->type;
  if (!found.has_whole_values) return wanted == FieldType::text;
  return found.mapped_type() == wanted || (is_textual(wanted) && is_textual(found.mapped_type()));
}

}  // namespace

Vocabulary Vocabulary::unmapped() const {
  Vocabulary plain = *this;
  plain.types_ = nullptr;
  return plain;
}

const Field* Vocabulary::stored(std::string_view name) const {
  if (!types_) return schema_->find(name);
  const auto mapped = node_->mappings.find(name);
  if (mapped != node_->mappings.end() && !mapped->second.field.empty()) {
    return find_as_written(*schema_, mapped->second.field);
  }
  const Field* field = schema_->find(name);
  return field && network_names_of(*field).empty() ? field : nullptr;
}

// What `fieldMap` calls a field. It then no longer answers to its own name.
Strings Vocabulary::network_names_of(const Field& field) const {
  Strings names;
  if (node_->network_names.empty()) return names;
  const auto [first, last] = node_->network_names.equal_range(canonical_name(field.name));
  for (auto at = first; at != last; ++at) {
    const std::string& written = node_->mappings.find(at->second)->second.field;
    if (find_as_written(*schema_, written) == &field) names.push_back(at->second);
  }
  return names;
}

// The name under which this node has a field. People type the headers of files, so there a name
// also finds the one field that is written nearly so.
std::string Vocabulary::own_name(std::string_view name) const {
  if (stored(name)) return std::string(name);
  std::string canonical = canonical_name(name);
  if (node_->kind_name != local_kind || stored(canonical)) return canonical;
  const std::string folded = folded_name(name);
  Strings alike;
  for (const auto& [other, field] : schema_->fields()) {
    if (other.size() == canonical.size() && folded_name(other) == folded) alike.push_back(other);
  }
  return alike.size() == 1 ? alike[0] : canonical;
}

const Mapping* Vocabulary::mapping_of(const std::string& own) const {
  const auto exact = node_->mappings.find(canonical_name(own));
  if (exact != node_->mappings.end() && stored(exact->first) == stored(own)) return &exact->second;
  for (const auto& [name, mapping] : node_->mappings) {
    if (name.size() == own.size() && own_name(name) == own) return &mapping;
  }
  return nullptr;
}

// By the stored field, which another name or a multi-field such as `id.raw` would show as well.
bool Vocabulary::is_withheld(const Field& field) const {
  return std::ranges::any_of(node_->withheld_ids, [&](const std::string& name) {
    const Field* id = stored(own_name(name));
    return id && (field.name == id->name || field.name.starts_with(id->name + '.'));
  });
}

NodeField Vocabulary::locate(std::string_view name) const {
  const std::string own = own_name(name);
  NodeField found{.field = stored(own)};
  if (!types_) return found;
  auto type = types_->find(name);
  if (type == types_->end()) type = types_->find(own);
  if (type != types_->end()) found.network = type->second;
  found.mapping = mapping_of(own);
  found.is_single_valued = is_among(canonical_name(name), node_->single_valued);
  found.renames = found.field && gives_values(found);
  return found;
}

NodeField Vocabulary::locate(const DictionaryEntry& entry) const {
  const Mapping& mapping = *node_->mapping_of(entry.name);
  NodeField found{.field = stored(mapping.field.empty() ? own_name(entry.spelling) : entry.name),
                  .entry = &entry,
                  .mapping = &mapping};
  found.network.declare(entry.type);
  found.is_single_valued = is_among(entry.name, node_->single_valued);
  found.renames = found.field && gives_values(found);
  if (entry.bands.empty()) return found;

  if (node_->mappings.contains(entry.name)) {
    found.is_banded = found.field && found.field->type == FieldType::number && !found.renames;
  } else if (const NodeField number = find(entry.source); number.field) {
    found.field = number.field;
    found.mapping = number.mapping;
    found.is_single_valued |= number.is_single_valued;
    found.is_banded = true;
  }
  found.renames |= found.is_banded;
  return found;
}

NodeField Vocabulary::find(std::string_view name) const {
  const DataDictionary* dictionary = types_ ? node_->dictionary.get() : nullptr;
  const DictionaryEntry* entry = dictionary ? dictionary->find(canonical_name(name)) : nullptr;
  if (dictionary && !entry) return {};
  NodeField found = entry ? locate(*entry) : locate(name);
  if (!found.field) return found;

  const Field& field = *found.field;
  found.type = found.is_banded ? FieldType::number : field.type;
  if (!found.network.is_known()) found.add_to(found.network);
  if (field.guessed && found.network.is_numeric() == field.is_numeric() && !found.renames) {
    found.type = found.network.type();
  }
  if (field.is_empty && !found.renames) {
    found.type = entry ? entry->type : found.network.numeric().value_or(field.type);
  }
  const Capabilities& can = node_->can;
  found.has_whole_values = found.type != FieldType::text || can.whole_text;
  const bool can_convert = !found.converts() || found.type == FieldType::number;
  if (!can_convert || (entry && !fits_dictionary(found))) {
    found.misfit = &field;
    if (!can_convert || !serves_as_it_is(found)) {
      found.field = nullptr;
      return found;
    }
  }

  // Numbers with names can be listed by counting the records of each name.
  found.can_list = field.is_numeric() ? can.numeric_terms || (can.terms && found.renames)
                                      : can.terms && found.has_whole_values;
  found.can_list = (found.can_list && field.is_listable) || found.is_banded;
  found.can_measure = can.numbers && found.network.numeric() == found.mapped_type();
  found.can_match_loosely = can.loose_terms;
  found.can_find_others = can.other_than;
  found.is_withheld = is_withheld(field);
  if (found.is_withheld) found.can_list = found.can_measure = false;
  return found;
}

bool Vocabulary::is_record_id(std::string_view name) const {
  return name == record_id_field && node_->records && node_->can.record_ids &&
         !schema_->find(name) && !find(name).field;
}

Strings Vocabulary::names() const {
  Strings names;
  if (node_->dictionary) {
    for (const DictionaryEntry& entry : node_->dictionary->entries())
      names.push_back(entry.spelling);
  } else {
    for (const auto& [name, field] : schema_->fields()) {
      const Strings mapped = network_names_of(field);
      std::ranges::copy(mapped, std::back_inserter(names));
      if (mapped.empty() && stored(name) == &field) {
        names.push_back(canonical_name(field.name) == name ? field.name : name);
      }
    }
  }
  if (node_->dictionary || !node_->mappings.empty()) {
    std::erase_if(names, [&](const std::string& name) { return !find(name).field; });
  }
  return names;
}

const Field* find_as_written(const Schema& schema, std::string_view name) {
  const Field* field = schema.find(name);
  return field ? field : schema.find(canonical_name(name));
}

}  // namespace crosstally
