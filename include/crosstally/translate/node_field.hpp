#pragma once

#include "crosstally/base/dates.hpp"
#include "crosstally/config/dictionary.hpp"
#include "crosstally/translate/network_type.hpp"

namespace crosstally {

// A field of the network as one node has it. Stored values become the network's through
// `to_network`, and `localize_leaf` goes the other way.
struct NodeField {
  const Field* field = nullptr;         // null when the node lacks it
  FieldType type = FieldType::keyword;  // what the node stores
  NetworkType network;
  const DictionaryEntry* entry = nullptr;  // null without a dictionary
  const Mapping* mapping = nullptr;        // null when nothing is said about the field
  // What the node stores, if that is not of the dictionary's type. It may then lack the field.
  const Field* misfit = nullptr;

  bool renames = false;    // codes or bands turn stored values into other ones
  bool is_banded = false;  // its numbers are known by the dictionary's bands

  bool has_whole_values = false;   // and not only their words
  bool is_single_valued = false;   // as its node declares
  bool is_withheld = false;        // an entity's id, on a node that gives no records
  bool can_list = false;           // the node gives its values and their counts
  bool can_measure = false;        // the node gives its stats and histograms
  bool can_match_loosely = false;  // the node takes `Op::loose_terms`
  bool can_find_others = false;    // and `Op::other_than`

  // Renamed values are keywords or booleans, whatever they are stored as.
  FieldType mapped_type() const;
  void add_to(NetworkType& network_type) const;

  bool is_stored_as_number() const { return type == FieldType::number || type == FieldType::date; }
  bool converts() const { return mapping && !mapping->conversion.is_identity(); }
  // Whether the key of a bucket may differ from the stored value.
  bool changes_values() const { return renames || converts(); }
  bool has_missing_codes() const;

  // The code that a stored value matches, if any.
  const Code* code_of(std::string_view stored) const;
  // On a number or date: the stored values that mean no value, in ascending order.
  std::vector<DateSpan> missing_spans() const;
  // The values that codes or bands give.
  Strings named_values() const;

  // A stored value, written as the key of a bucket. Nothing if it means no value.
  std::optional<std::string> to_network(std::string_view stored) const;
  double to_network(double stored) const {
    return mapping ? mapping->conversion.apply(stored) : stored;
  }
};

}  // namespace crosstally
