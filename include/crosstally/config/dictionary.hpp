#pragma once

#include <memory>
#include <vector>

#include "crosstally/base/input.hpp"
#include "crosstally/config/mapping.hpp"
#include "crosstally/network/schema.hpp"

namespace crosstally {

// A named range of a number, from `from` up to but without `to`.
struct Band {
  std::string key;
  std::optional<double> from;
  std::optional<double> to;

  bool holds(double number) const { return (!from || number >= *from) && (!to || number < *to); }
};

// One field of the network.
struct DictionaryEntry {
  std::string name;  // canonical
  std::string spelling;
  FieldType type = FieldType::keyword;
  std::string unit;  // of its numbers, or of those that its bands divide
  std::map<std::string, std::size_t, std::less<>> positions;  // of its values, in their order

  std::string source;  // the network's number that the bands divide
  std::vector<Band> bands;

  Mapping mapping;   // for a node that has no map of its own for the field
  Json description;  // as `fields()` gives it

  // The place of one of its values in their order.
  std::optional<std::size_t> position_of(std::string_view value) const;
};

// The fields that a network offers.
class DataDictionary {
 public:
  explicit DataDictionary(std::vector<DictionaryEntry> entries);

  // In the order in which they were written.
  const std::vector<DictionaryEntry>& entries() const { return entries_; }
  const DictionaryEntry* find(std::string_view canonical) const;
  // " Did you mean ...?"
  std::string suggest(std::string_view name) const;

 private:
  std::vector<DictionaryEntry> entries_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

using DictionaryPtr = std::shared_ptr<const DataDictionary>;

// Null if the network has none. Mistakes are filed with the input's complaint. `document` is the
// JSON text that holds the dictionary, which alone still has the order of its fields.
DictionaryPtr read_dictionary(const Input& dictionary, std::string_view document);

// A node's `fieldMap` and `valueMap`, each entry joined with what the dictionary says.
Mappings read_mappings(const Input& node, const DataDictionary* dictionary);

// Refuses the keys of the two buckets that are not values.
void check_value(const Input& place, std::string_view value);

}  // namespace crosstally
