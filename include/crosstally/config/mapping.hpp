#pragma once

#include <map>
#include <optional>
#include <string>

#include "crosstally/base/text.hpp"

namespace crosstally {

// From a node's number to the network's.
struct Conversion {
  double scale = 1;
  double divisor = 1;  // kept apart from the scale, so that 1,461 days are exactly 4 years
  double offset = 0;

  double apply(double stored) const;
  bool is_identity() const { return scale == divisor && offset == 0; }
  bool is_reversed() const { return scale < 0; }
  bool operator==(const Conversion&) const = default;
};

// Nothing unless the units are the same, or are known and measure the same thing.
std::optional<Conversion> conversion_between(std::string_view from, std::string_view to);

// A value that a node may store, and what the network calls it.
struct Code {
  std::string spelling;
  std::optional<std::string> value;  // none if it means "no value"

  bool operator==(const Code&) const = default;
};

// How a field of the network is made from one of a node's: all that `fieldMap`, `valueMap` and the
// dictionary say about it. A stored value that matches no code passes unchanged.
class Mapping {
 public:
  using Codes = std::map<std::string, Code, std::less<>>;

  std::string field;  // as `fieldMap` names it; empty where the network's name is the node's
  Conversion conversion;

  Mapping() = default;
  // Loose codes match whatever their case and outer blanks.
  explicit Mapping(bool is_loose) : is_loose_(is_loose) {}

  // Replaces the code that the spelling matches.
  void set(Code code);
  void remove(std::string_view spelling) { codes_.erase(key_of(spelling)); }

  bool is_loose() const { return is_loose_; }
  const Code* find(std::string_view stored) const;
  const Codes& codes() const { return codes_; }
  // The values that the codes give, sorted.
  Strings values() const;
  // The spellings that mean no value.
  Strings missing() const;

  bool operator==(const Mapping&) const = default;

 private:
  std::string key_of(std::string_view spelling) const;

  bool is_loose_ = false;
  Codes codes_;
};

// By canonical network name.
using Mappings = std::map<std::string, Mapping, std::less<>>;

}  // namespace crosstally
