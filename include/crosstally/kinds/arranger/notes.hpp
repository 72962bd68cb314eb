// What is known about an Arranger node beyond its fields' types. Most is learnt from its replies.
#pragma once

#include <cstdint>
#include <string>

#include "crosstally/network/schema.hpp"

namespace crosstally::arranger {

// Whether the index changes a clause's value before comparing it, as a normalizer does.
enum class Spelling : std::uint8_t { as_written, doubted, normalized };

// Whether the index leaves out values past a length, as `ignore_above` makes it.
enum class LongValues : std::uint8_t { indexed, may_be_skipped, skipped };

// How to show that no record holds two entities, from the cheapest way to giving up.
enum class OneChildProof : std::uint8_t { by_siblings, by_ids, none };

struct FieldNotes {
  std::string date_pattern;       // when the node is known to refuse ISO dates
  bool has_plain_parent = false;  // if nested at all, then further up
  bool is_marked_list = false;    // `isArray` in the node's configuration
  bool is_scaled = false;         // a `scaled_float`
  bool is_name_tested = false;    // for a name that GraphQL cannot spell
  LongValues long_values = LongValues::indexed;
  Spelling spelling = Spelling::as_written;
  bool is_doubted = false;        // a check failed, and this field may be the cause
  std::uint8_t examinations = 0;  // how often it was examined for that, and found sound

  // For an entity's id:
  std::uint8_t id_parts = 1;  // more when its values are known not to fit one list
  OneChildProof one_child_proof = OneChildProof::by_siblings;

  bool operator==(const FieldNotes&) const = default;
};

enum class Version : std::uint8_t {
  unknown,
  two,         // writes `field` for `fieldName`
  three_zero,  // filters its aggregations without knowing the user
  later,
  served,  // no Arranger, but `crosstally serve`
};

// The search for a field that shows whether aggregations cover the user's records.
enum class WitnessSearch : std::uint8_t { not_needed, guessed_in_vain, due, done };

struct NodeNotes {
  Version version = Version::unknown;
  bool is_discovered = false;  // and not declared, so that each field is known to be served
  // Only while a guess is written: its calls must suit booleans too, and name no other fields.
  bool is_for_guess = false;
  // It speaks Arranger's GraphQL, but takes no regular expression or metadata field.
  bool has_plain_filters = false;
  std::size_t most_aliases = 15;
  std::size_t most_depth = SIZE_MAX;
  std::size_t results_window = 0;  // the most hits in a reply; 0 if not known
  WitnessSearch witness_search = WitnessSearch::not_needed;
  std::string witness;  // what that search found

  bool operator==(const NodeNotes&) const = default;
};

inline const FieldNotes& notes_of(const Field& field) { return field.notes.read<FieldNotes>(); }
inline const NodeNotes& notes_of(const Schema& schema) { return schema.notes().read<NodeNotes>(); }
inline FieldNotes& edit_notes(Field& field) { return field.notes.edit<FieldNotes>(); }
inline NodeNotes& edit_notes(Schema& schema) { return schema.notes().edit<NodeNotes>(); }

}  // namespace crosstally::arranger
