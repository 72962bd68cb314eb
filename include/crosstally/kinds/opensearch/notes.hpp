#pragma once

#include "crosstally/kinds/kind.hpp"

// What discovery learns about a cluster's indices, beyond the names and types of their fields.
namespace crosstally::opensearch {

// How a number is rounded when it is indexed, where `Storage` does not say.
enum class Rounding : std::uint8_t {
  none,
  single,  // a float in some of the indices
  half,    // half_float
  scaled,  // scaled_float
};

struct FieldNotes {
  // Each of these three is empty if it would name the field itself.
  std::string twin;    // the keyword that holds its whole values
  std::string source;  // where a record's _source holds it
  std::string target;  // what it is an alias of

  // A text field that holds the same values, the long ones included.
  std::string words;
  std::size_t ignore_above = 0;  // 0 for no limit, or none that is known
  // A record whose `_ignored` lists one of these names had a value that was not indexed.
  Strings ignored_as;
  // Indices that do not map the field, although their records may hold it.
  Strings unmapped_in;

  bool has_normalizer = false;
  // Values of the node's fixed filter, which the normalizer is meant to apply to.
  Strings fixed_values;

  Rounding rounding = Rounding::none;
  double scaling_factor = 0;  // 0 if not known

  bool is_indexed = true;       // false where only doc values can be searched
  std::uint8_t list_parts = 1;  // more when its values are known not to fit one reply
  std::size_t id_packing = 0;   // as an entity's id: its place in `id_packings`

  bool operator==(const FieldNotes&) const = default;
};

struct IndexNotes {
  std::string name;
  std::string uuid;  // empty if the user may not read the index's definition
  // The filters of the aliases through which the node reads it. None if it reads all records.
  Strings subsets;

  bool operator==(const IndexNotes&) const = default;
};

struct SchemaNotes {
  std::vector<IndexNotes> indices;
  // Our writer had to refuse a change to one of them, and that is not yet repaired.
  bool has_refused_changes = false;

  bool operator==(const SchemaNotes&) const = default;
};

inline const FieldNotes& notes_of(const Field& field) { return field.notes.read<FieldNotes>(); }
inline FieldNotes& edit_notes(Field& field) { return field.notes.edit<FieldNotes>(); }

// The name under which clauses, facets and sorts find the field's whole values.
inline const std::string& values_name(const Field& field) {
  const std::string& twin = notes_of(field).twin;
  return twin.empty() ? field.name : twin;
}

inline const std::string& source_name(const Field& field) {
  const std::string& source = notes_of(field).source;
  return source.empty() ? field.name : source;
}

}  // namespace crosstally::opensearch
