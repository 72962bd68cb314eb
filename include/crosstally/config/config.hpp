#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "crosstally/base/json.hpp"
#include "crosstally/config/dictionary.hpp"
#include "crosstally/filter/filter.hpp"
#include "crosstally/kinds/kind.hpp"

namespace crosstally {

// As the platform's URL parser sees it.
struct Url {
  std::string href;
  std::string origin;
  std::string host;
  bool has_userinfo = false;

  bool is_plain_http() const { return href.starts_with("http:"); }
  bool is_loopback() const;
};

// Resolves against the page's address. Nothing for text that is no URL.
using UrlParser = std::function<std::optional<Url>(const std::string&)>;

using NameMap = std::map<std::string, std::string, std::less<>>;

// Something that a network counts besides records, such as donors.
struct Entity {
  std::string name;
  std::string id;  // the canonical network field that tells them apart; may be empty
  std::string label;
};

struct NodeConfig {
  std::string id;
  std::string name;
  std::string kind_name;
  std::unique_ptr<NodeKind> kind;
  Capabilities can;
  Url url;  // empty for an external node without one
  std::string portal_url;
  Json settings;  // as written, for external kinds

  Strings header_names;  // in lower case
  bool cookies = false;
  bool may_receive_cookies = false;
  bool allow_get = true;
  bool records = false;
  Strings text_fields;    // by network name; empty for all of type text
  Strings single_valued;  // by canonical network name: no record holds two values there
  std::string documents;  // the entity that each record is; may be empty
  Strings withheld_ids;   // the entities' ids, unless it gives its records
  Masking masking;
  Strings permissions;
  double timeout_ms = 0;
  std::size_t retries = 0;

  std::shared_ptr<const Schema> declared;
  std::shared_ptr<const Schema>
      fields_to_confirm;     // declared too, to a kind with `checks_declared`
  DictionaryPtr dictionary;  // the network's, or null
  Mappings mappings;
  // The names that `fieldMap` gives each field; both canonical.
  std::multimap<std::string, std::string, std::less<>> network_names;
  Filter fixed_filter;  // in the node's own names

  // Its own for a field of the network, or else the dictionary's. Null if there is neither.
  const Mapping* mapping_of(std::string_view canonical) const;
};

struct Config {
  std::vector<NodeConfig> nodes;  // sorted by name
  std::vector<Entity> entities;

  // Names such as `a__b` that some node has beside `a.b`, so that in a request they are no
  // spelling of it. Discovery adds to them.
  Strings whole_names;

  bool has_headers = false;
  bool can_refresh_headers = false;

  std::size_t cache_bytes = 0;  // 0 turns the cache off
  double cache_age_ms = 0;

  std::string page_origin;         // empty outside a browser
  bool has_own_transport = false;  // in a browser, and the caller gave no `fetch`
  bool withholds_cookies = false;  // the browser sends none to another site, by default
  std::uint32_t seed = 0;
};

// Reads the caller's options, with the facts about the host that the loader adds under `host`.
Result<Config> read_config(std::string_view text, const UrlParser& parse_url);

// `[{nodeId, name, kind, url, portalUrl, records, settings}]`
Json describe_nodes(const Config& config);

}  // namespace crosstally
