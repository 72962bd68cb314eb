#pragma once

#include <string>

#include "crosstally/config/config.hpp"
#include "crosstally/translate/node_field.hpp"

namespace crosstally {

// `a__b` is `a.b`, unless the node has both.
const Field* find_as_written(const Schema& schema, std::string_view name);

// One node's fields under the network's names.
class Vocabulary {
 public:
  Vocabulary(const NodeConfig& node, const Schema& schema, const NetworkTypes& types)
      : node_(&node), schema_(&schema), types_(&types) {}

  // Without the maps and the dictionary, as the node's fixed filter is written.
  Vocabulary unmapped() const;

  NodeField find(std::string_view name) const;
  // Whether a clause on this name tests the ids of the node's hits. A field of that name comes
  // first.
  bool is_record_id(std::string_view name) const;
  // Those that it has, as the dictionary, its `fieldMap` or the node itself writes them.
  Strings names() const;

  const Schema& schema() const { return *schema_; }
  const NodeConfig& node() const { return *node_; }

 private:
  std::string own_name(std::string_view name) const;
  const Mapping* mapping_of(const std::string& own) const;
  Strings network_names_of(const Field& field) const;
  NodeField locate(std::string_view name) const;
  NodeField locate(const DictionaryEntry& entry) const;
  const Field* stored(std::string_view name) const;
  bool is_withheld(const Field& field) const;

  const NodeConfig* node_;
  const Schema* schema_;
  const NetworkTypes* types_;  // null when unmapped
};

}  // namespace crosstally
