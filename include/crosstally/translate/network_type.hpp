#pragma once

#include <map>
#include <optional>
#include <string>

#include "crosstally/network/schema.hpp"

namespace crosstally {

// A field's type across the network, folded from its type on each node in any order.
class NetworkType {
 public:
  void add(FieldType type, bool guessed);
  // The dictionary's type, which no node's changes.
  void declare(FieldType type);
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

}  // namespace crosstally
