#pragma once

#include "crosstally/base/input.hpp"
#include "crosstally/config/config.hpp"

namespace crosstally {

// What a node's entry is read against.
struct NodeContext {
  const Input& host;
  const UrlParser& parse_url;
  DictionaryPtr dictionary;
  Strings header_names;
  double timeout_ms = 0;
  std::size_t retries = 0;
  const std::vector<Entity>& entities;
};

inline constexpr std::string_view local_kind = "local";
inline constexpr std::size_t most_retries = 10;

// Mistakes are filed with the input's complaint, and the node may then have no kind.
NodeConfig read_node(const Input& entry, std::string_view default_kind, const NodeContext& context);

Strings read_header_names(const Input& names);

}  // namespace crosstally
