#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "crosstally/network/kind_notes.hpp"

namespace crosstally {

// Stands for a record's own id, as a hit shows it.
inline constexpr std::string_view record_id_field = "_id";

enum class FieldType : std::uint8_t { keyword, text, boolean, number, date };

// How a node stores a number, which decides the bounds that it accepts and can tell apart.
enum class Storage : std::uint8_t { unknown, int8, int16, int32, int64, float32, float64 };

// A keyword of a file that a few values keep from being a number or a date.
struct NearMiss {
  FieldType type = FieldType::number;
  std::string cause;  // names the first such value, its row and the cure

  bool operator==(const NearMiss&) const = default;
};

struct Field {
  std::string name;  // as the node spells it
  FieldType type = FieldType::keyword;
  Storage storage = Storage::unknown;
  std::string nested_path;    // the innermost nested parent
  bool maybe_nested = false;  // discovery could not tell
  // Discovery told only numeric from not: a number may be a date, a keyword a boolean.
  bool guessed = false;
  // A keyword whose node also indexes its words. Clauses, facets and sorts use its whole values,
  // and a search's text uses the words.
  bool has_words = false;
  bool is_listable = true;  // false if the node can filter by it, but not list or sort its values
  // Neither says anything about the field's type on other nodes.
  bool is_empty = false;  // no record has a value
  std::optional<NearMiss> near_miss;
  KindNotes notes;

  bool is_searched_by_words() const { return type == FieldType::text || has_words; }
  bool is_numeric() const { return type == FieldType::number || type == FieldType::date; }
  bool is_integral() const { return storage >= Storage::int8 && storage <= Storage::int64; }
  bool has_children() const { return maybe_nested || !nested_path.empty(); }
  bool operator==(const Field&) const = default;
};

// `donor__gender` and `donor.gender` are one field, which the engine looks up by the latter. Only
// a node that has both keeps the first under its own name: see Config::whole_names.
std::string canonical_name(std::string_view name);

// Equal for names that differ only in case, or in a blank, hyphen or underscore between words.
std::string folded_name(std::string_view name);

std::string_view type_name(FieldType type);

// Reads our type names and the search engines' own. Nothing for a type that cannot be counted.
std::optional<Field> field_of_type(std::string_view name, std::string_view type);

// The fields of one node.
class Schema {
 public:
  using Fields = std::map<std::string, Field, std::less<>>;

  // Adds a field, or a `nested` parent, by type name. False for a type that is not known.
  bool declare(std::string_view name, std::string_view type);
  void add(Field field);

  const Field* find(std::string_view canonical) const;
  Field* find_to_amend(std::string_view canonical) {
    return const_cast<Field*>(find(canonical));  // NOLINT(*-const-cast): this schema is not const
  }
  bool is_nested(std::string_view path) const { return nested_.contains(canonical_name(path)); }
  // The outermost nested parent around a nested path, or that path itself.
  std::string_view outermost_nested(std::string_view path) const;
  const Fields& fields() const { return fields_; }
  Fields& fields() { return fields_; }
  const KindNotes& notes() const { return notes_; }
  KindNotes& notes() { return notes_; }
  bool operator==(const Schema&) const = default;

 private:
  Fields fields_;
  std::map<std::string, std::string, std::less<>> nested_;  // by canonical name
  KindNotes notes_;
};

}  // namespace crosstally
