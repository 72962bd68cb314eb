#pragma once

#include <map>
#include <optional>
#include <string>

#include "crosstally/config/config.hpp"

namespace crosstally {

// A field's type across the network, folded from its type on each node in any order.
class NetworkType {
 public:
  void add(FieldType type, bool guessed);

  bool is_known() const { return (sure_ | guessed_) != 0; }
  bool has_conflict() const;
  // Types that differ count as a keyword.
  FieldType type() const;
  // Number or date, if some node has it as one.
  std::optional<FieldType> numeric() const;
  bool is_numeric() const { return numeric() == type(); }
  // Whether only discovery that cannot tell numbers from dates has seen it.
  bool is_guessed() const { return sure_ == 0; }

  bool operator==(const NetworkType&) const = default;

 private:
  unsigned types() const;

  unsigned sure_ = 0;  // a bit for each FieldType
  unsigned guessed_ = 0;
};

// By canonical name.
using NetworkTypes = std::map<std::string, NetworkType, std::less<>>;

// A network field as one node has it.
struct NodeField {
  const Field* field = nullptr;  // null when the node lacks it
  const NameMap* value_map = nullptr;
  FieldType type = FieldType::keyword;  // what the node stores
  NetworkType network;

  bool has_whole_values = false;  // and not only their words
  bool can_list = false;          // the node gives its values and their counts
  bool can_measure = false;       // the node gives its stats and histograms

  // Mapped values are keywords, whatever they are stored as.
  FieldType mapped_type() const { return value_map ? FieldType::keyword : type; }
  void add_to(NetworkType& network_type) const {
    network_type.add(value_map ? FieldType::keyword : field->type, field->guessed && !value_map);
  }
};

// One node's fields under the network's names.
class Vocabulary {
 public:
  Vocabulary(const NodeConfig& node, const Schema& schema, const NetworkTypes& types)
      : node_(&node), schema_(&schema), types_(&types) {}

  // Without `fieldMap` and `valueMap`, as the node's fixed filter is written.
  Vocabulary unmapped() const;

  NodeField find(std::string_view name) const;
  Strings names() const;

  const Schema& schema() const { return *schema_; }
  const NodeConfig& node() const { return *node_; }

 private:
  const Field* stored(std::string_view name) const;

  const NodeConfig* node_;
  const Schema* schema_;
  const NetworkTypes* types_;  // null when unmapped
};

}  // namespace crosstally
