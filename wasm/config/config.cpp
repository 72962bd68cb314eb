#include "crosstally/config/config.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/config/entities.hpp"
#include "crosstally/config/network_file.hpp"
#include "crosstally/config/node_reader.hpp"
#include "crosstally/json/parse.hpp"
#include "crosstally/kinds/registry.hpp"

namespace crosstally {
namespace {

constexpr double default_timeout_ms = 30'000;
constexpr std::size_t default_retries = 2;
constexpr std::size_t default_cache_bytes = std::size_t{32} << 20;
constexpr double default_cache_age_ms = 300'000;

// Collects nodes, refusing any that repeats another's name, id or source.
class NodeList {
 public:
  explicit NodeList(const NodeContext& context) : context_(context) {}

  void add(const Input& entry, std::string_view default_kind) {
    NodeConfig node = read_node(entry, default_kind, context_);
    entry.refuse_unread();
    if (entry.failed()) return;
    claim(entry, "displayName", node.name, quote(node.name) + ": give each node its own.");
    claim(entry, "nodeId", node.id, quote(node.id) + ": give each node its own.");
    claim(entry, "source",
          concat({node.kind_name, " ", node.kind->source(), " ", fingerprint(node.fixed_filter)}),
          "so its records would be counted twice: remove one.");
    if (node.kind_name == local_kind) bound_indexes_.push_back(node.kind->source());
    nodes_.emplace(concat({fold_case(node.name), std::string_view("\0", 1), node.name}),
                   std::move(node));
  }

  // An index that no entry names is a node under its own name.
  void add_unbound(const Input& indexes, Complaint& complaint) {
    Strings seen;
    for (const Input& index : indexes.items()) {
      const std::string name = index["name"].text();
      const Json entry = {{"displayName", name}, {"index", name}};
      const Input input(entry, concat({"local[", format_count(seen.size()), "]"}), complaint);
      if (is_among(name, seen)) input.reject("repeats another index's name: set domain.index.");
      if (!is_among(name, bound_indexes_)) add(input, local_kind);
      seen.push_back(name);
    }
  }

  std::vector<NodeConfig> sorted() {
    std::vector<NodeConfig> nodes;
    nodes.reserve(nodes_.size());
    for (auto& [order, node] : nodes_) nodes.push_back(std::move(node));
    return nodes;
  }

 private:
  void claim(const Input& entry, std::string_view what, std::string_view value,
             std::string_view advice) {
    const auto [first, is_new] = claims_.emplace(concat({what, " ", value}), entry.path());
    if (!is_new)
      entry.reject(concat({"duplicates the ", what, " of ", first->second, ", ", advice}));
  }

  const NodeContext& context_;
  std::map<std::string, NodeConfig> nodes_;
  NameMap claims_;
  Strings bound_indexes_;
};

std::vector<NodeConfig> read_nodes(const Input& root, const Input& network,
                                   const DictionaryPtr& dictionary,
                                   const std::vector<Entity>& entities, const UrlParser& parse_url,
                                   Complaint& complaint) {
  const Input host = root["host"];
  // Arranger 3.0 writes the network as a bare list of nodes.
  const bool is_list = network.json().is_array();
  const Json no_settings;
  const Input settings = is_list ? Input(no_settings, "network", complaint) : network;
  const Input remote = is_list ? network : network["remoteNodes"];
  settings.accept("customizeRemoteRequest");  // Arranger's own
  if (remote.json().size() > limits::nodes) {
    remote.reject(
        concat({"lists more than the limit of ", format_count(limits::nodes), " nodes."}));
    return {};
  }

  const NodeContext context{host,
                            parse_url,
                            dictionary,
                            read_header_names(settings["remoteRequests"]["headers"]),
                            root["timeoutMs"].positive_or(default_timeout_ms),
                            root["retries"].whole_or(default_retries, 0, most_retries),
                            entities};
  const std::string_view default_kind = built_in_kinds()[0].name;
  NodeList list(context);
  for (const Input& entry : remote.items()) list.add(entry, default_kind);
  if (const Input local = settings["localNode"]) {
    local.accept("catalogId");  // Arranger's own
    list.add(local, local.holds("graphqlUrl") ? default_kind : local_kind);
  }
  list.add_unbound(host["local"], complaint);
  return list.sorted();
}

void read_cache(const Input& cache, Config& config) {
  config.cache_bytes = default_cache_bytes;
  config.cache_age_ms = default_cache_age_ms;
  if (cache.json().is_boolean()) {
    if (!cache.flag_or(true)) config.cache_bytes = 0;
    return;
  }
  cache.allow_only({"maxBytes", "maxAgeMs"});
  config.cache_bytes = cache["maxBytes"].whole_or(default_cache_bytes, 0, limits::held_bytes);
  config.cache_age_ms = cache["maxAgeMs"].positive_or(default_cache_age_ms);
}

}  // namespace

Result<Config> read_config(std::string_view text, const UrlParser& parse_url) {
  auto options = parse_json(text, reason::invalid_config, "The configuration");
  if (!options) return options.error();
  Complaint complaint{reason::invalid_config};
  const Input root(*options, "options", complaint);
  root.allow_only({"network", "headers", "fetch", "timeoutMs", "retries", "cache", "identity",
                   "local", "permissions", "kinds", "host"});
  const Input host = root["host"];

  const Json& given = root["network"].json();
  auto content = given.is_string() ? parse_network_file(given.get_ref<const std::string&>())
                                   : Result<Json>(given);
  if (!content) return content.error();
  KeysRead keys_read;
  const Input file(*content, "network.json", complaint, &keys_read);
  const Input network = network_in(file);

  Config config;
  if (network.json().is_object()) config.entities = read_entities(network["entities"]);
  const std::string_view document = given.is_string() ? given.get_ref<const std::string&>() : text;
  const DictionaryPtr dictionary =
      network.json().is_object() ? read_dictionary(network["dictionary"], document) : nullptr;
  config.nodes = read_nodes(root, network, dictionary, config.entities, parse_url, complaint);
  network.refuse_unread();
  file.refuse_unread();
  if (config.nodes.empty()) network.reject("has no nodes: list at least one under remoteNodes.");
  read_cache(root["cache"], config);
  config.has_headers = host["hasHeaders"].flag_or(false);
  config.can_refresh_headers = host["canRefreshHeaders"].flag_or(false);
  config.page_origin = host["origin"].text_or("");
  config.has_own_transport = host["hasXhr"].flag_or(false);
  config.withholds_cookies = host["withholdsCookies"].flag_or(false);
  config.seed = static_cast<std::uint32_t>(host["seed"].whole_or(1, 0, UINT32_MAX));

  const auto lists_none = [](const NodeConfig& node) { return node.header_names.empty(); };
  if (config.has_headers && std::all_of(config.nodes.begin(), config.nodes.end(), lists_none)) {
    root["headers"].reject(
        "is given, but no node lists a header, so none would be sent. Name them in "
        "network.remoteRequests.headers, or in a node's requests.headers.");
  }
  if (complaint.first) return *complaint.first;
  return config;
}

Json describe_nodes(const Config& config) {
  Json nodes = Json::array();
  for (const NodeConfig& node : config.nodes) {
    Json& entry = nodes.emplace_back();
    entry["nodeId"] = node.id;
    entry["name"] = node.name;
    entry["displayName"] = node.name;
    entry["kind"] = node.kind_name;
    entry["records"] = node.records;
    if (!node.url.href.empty()) entry["url"] = node.url.href;
    if (!node.portal_url.empty()) entry["portalUrl"] = node.portal_url;
    if (node.can.external) entry["settings"] = node.settings;
  }
  return nodes;
}

}  // namespace crosstally
