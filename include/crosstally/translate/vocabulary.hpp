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
  // For a node whose values do not settle the type. It is a keyword unless another node says what
  // it is, but may be asked for as the `likely` one.
  void add_unsettled(FieldType likely);

  bool is_known() const { return (sure_ | guessed_ | likely_) != 0; }
  bool has_conflict() const;
  // Types that differ count as a keyword.
  FieldType type() const;
  // Number or date, if some node has it as one.
  std::optional<FieldType> numeric() const;
  bool is_numeric() const { return numeric() == type(); }
  // Whether only discovery that cannot tell numbers from dates has seen it.
  bool is_guessed() const { return sure_ == 0 && (guessed_ != 0 || likely_ == 0); }

  bool operator==(const NetworkType&) const = default;

 private:
  unsigned types() const;

  unsigned sure_ = 0;  // a bit for each FieldType
  unsigned guessed_ = 0;
  unsigned likely_ = 0;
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
  bool is_withheld = false;       // an entity's id, on a node that gives no records
  bool can_list = false;          // the node gives its values and their counts
  bool can_measure = false;       // the node gives its stats and histograms

  // Mapped values are keywords, whatever they are stored as.
  FieldType mapped_type() const { return value_map ? FieldType::keyword : type; }
  void add_to(NetworkType& network_type) const {
    if (field->is_empty && !value_map) return network_type.add_unsettled(FieldType::number);
    if (field->near_miss && !value_map) return network_type.add_unsettled(field->near_miss->type);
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
  // As the node or its `fieldMap` writes them.
  Strings names() const;

  const Schema& schema() const { return *schema_; }
  const NodeConfig& node() const { return *node_; }

 private:
  std::string own_name(std::string_view name) const;
  const NameMap* value_map_of(const std::string& own) const;
  const Field* stored(std::string_view name) const;
  bool is_withheld(const Field& field) const;

  const NodeConfig* node_;
  const Schema* schema_;
  const NetworkTypes* types_;  // null when unmapped
};

}  // namespace crosstally
