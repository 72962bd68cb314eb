#include "crosstally/config/node_reader.hpp"

#include "crosstally/config/entities.hpp"
#include "crosstally/config/field_settings.hpp"
#include "crosstally/config/masking_reader.hpp"
#include "crosstally/filter/sqon.hpp"
#include "crosstally/kinds/registry.hpp"
#include "crosstally/local/domain.hpp"
#include "crosstally/local/load_options.hpp"

namespace crosstally {
namespace {

Url read_url(const Input& input, const UrlParser& parse_url) {
  const std::string text = input.text();
  // "localhost/graphql" would be taken for a path on the page's own server.
  const bool is_relative = text.starts_with('/') || text.starts_with('.');
  const auto url = parse_url(text);
  if (!url || !(url->is_plain_http() || url->href.starts_with("https:"))) {
    input.reject("must be an http or https URL, such as https://node.example/graphql.");
    return {};
  }
  if (!is_relative && !has(text, "://") && !input.path().ends_with("dataUrl")) {
    input.reject("must start with https:// or http://, or with / for a path on the page's server.");
  }
  if (url->has_userinfo) input.reject("must not hold a user or password: pass them in headers.");
  return *url;
}

std::shared_ptr<const Schema> read_declared(const Input& fields, const NodeKind& kind) {
  Schema schema;
  for (const auto& [name, type] : fields.members()) {
    if (!schema.declare(name, type.text())) {
      type.reject(concat(
          {"is ", quote(type.text()), ": use keyword, text, boolean, number, date or nested."}));
    }
  }
  if (schema.fields().empty()) fields.reject("declares no field: name some, or leave it out.");
  kind.adjust_declared(schema);
  return std::make_shared<const Schema>(std::move(schema));
}

void read_maps(const Input& entry, NodeConfig& node) {
  node.mappings = read_mappings(entry, node.dictionary.get());
  for (const auto& [name, mapping] : node.mappings) {
    if (!mapping.field.empty()) node.network_names.emplace(canonical_name(mapping.field), name);
  }
}

void connect_local(const Input& entry, const NodeContext& context, NodeConfig& node) {
  const Input capabilities = context.host["kinds"][local_kind];
  if (entry.holds("dataUrl")) {
    // Outside a page, a file may also be on disk. The node then has no URL.
    const std::string place = entry["dataUrl"].text();
    const bool is_on_disk =
        !context.host.holds("origin") && (place.starts_with("file:") || !has(place, "://"));
    if (!is_on_disk) node.url = read_url(entry["dataUrl"], context.parse_url);
    local::read_load_options(entry["load"]);
    node.permissions = local::read_domain(entry["domain"]).permissions;
    if (entry["domain"].holds("eventDateUnits")) {
      entry["domain"]["eventDateUnits"].reject("is for events, which a data file does not take.");
    }
    entry["acceptDoubts"].flag_or(false);  // checked here, and used where the file is loaded
    node.kind = create_external(capabilities, is_on_disk ? place : node.url.href);
    return;
  }
  const std::string name = entry["index"].text_or("");
  for (const Input& index : context.host["local"].items()) {
    if (!name.empty() && index["name"].text() != name) continue;
    node.settings["index"] = index["name"].text();
    node.permissions = index["permissions"].texts();
    node.kind = create_external(capabilities, index["name"].text());
    return;
  }
  if (!name.empty() && !context.host["local"].items().empty()) {
    entry["index"].reject(
        concat({"is ", quote(name), ", but the local option has no such index."}));
  }
  entry.reject(
      "has no source. Add graphqlUrl and documentType to reach it as an Arranger server, or "
      "dataUrl to load a file, or pass its index as the local option.");
}

void connect_own_kind(const Input& entry, const NodeContext& context, NodeConfig& node) {
  const std::string path = concat({"options.kinds.", node.kind_name});
  const Input settings = context.host["kindSettings"][node.kind_name].called(path + ".settings");
  for (const std::string& name : settings.texts()) entry.accept(name);
  entry.accept("index");
  if (entry["url"]) node.url = read_url(entry["url"], context.parse_url);

  KeysRead keys_read;
  const Input capabilities =
      context.host["kinds"][node.kind_name].called(path + ".capabilities").noting(keys_read);
  node.kind = create_external(capabilities, node.id);
  capabilities.refuse_unread();
}

// Without this, such a node would be told that it lacks the default kind's address.
void refuse_forgotten_kind(const Input& entry) {
  if (entry.holds("kind") || entry.holds(built_in_kinds()[0].url_setting)) return;
  if (entry.holds("dataUrl")) entry.reject(R"(has a dataUrl but no kind: add "kind": "local".)");
  if (entry.holds("url")) {
    entry.reject(
        R"(has a url but no kind: add one, such as "kind": "opensearch". An Arranger node's )"
        "address is its graphqlUrl.");
  }
}

void connect(const Input& entry, const NodeContext& context, NodeConfig& node) {
  Strings known;
  for (const BuiltInKind& kind : built_in_kinds()) {
    known.emplace_back(kind.name);
    if (kind.name != node.kind_name) continue;
    refuse_forgotten_kind(entry);
    node.url = read_url(entry[kind.url_setting], context.parse_url);
    node.kind = kind.create(entry, node.url.href);
    return;
  }
  node.settings = entry.json();
  if (node.kind_name == local_kind) return connect_local(entry, context, node);
  for (const auto& [name, capabilities] : context.host["kinds"].members()) {
    known.push_back(name);
    if (name == node.kind_name) return connect_own_kind(entry, context, node);
  }
  entry["kind"].reject(concat({"is ", quote(node.kind_name), ": use ", join(known, ", "), "."}));
}

// What is sent with the node's requests.
void read_credentials(const Input& entry, const NodeContext& context, NodeConfig& node) {
  const Input own_headers = entry["requests"]["headers"];
  node.header_names = own_headers ? read_header_names(own_headers) : context.header_names;
  node.cookies = entry["credentials"].text_or("") == "include";
  if (entry["credentials"] && !node.cookies) {
    entry["credentials"].reject("must be \"include\", which sends cookies, or be left out.");
  }
  // A data file is fetched without cookies unless it opts in.
  const bool is_same_origin = node.kind_name != local_kind && !node.url.origin.empty() &&
                              node.url.origin == context.host["origin"].text_or("");
  node.may_receive_cookies = node.cookies || is_same_origin;
}

// The settings that name the node's fields.
void read_field_settings(const Input& entry, NodeConfig& node) {
  if (entry["fields"]) node.declared = read_declared(entry["fields"], *node.kind);
  read_maps(entry, node);
  if (node.kind_name == local_kind || (node.can.text && !node.can.own_text_fields)) {
    node.text_fields = entry["textFields"].texts();
  }
  for (const std::string& name : entry["singleValued"].texts()) {
    node.single_valued.push_back(canonical_name(name));
  }
  sort_unique(node.single_valued);
  Mentions mentions;
  node.fixed_filter = read_sqon(entry["filter"], mentions);

  if (!node.declared || entry.failed()) return;
  if (const auto problem = check_field_settings(node, *node.declared)) {
    entry.reject(concat({"does not fit the fields that it declares. ", problem->message}));
  }
  if (node.can.checks_declared) node.fields_to_confirm = std::exchange(node.declared, nullptr);
}

}  // namespace

const Mapping* NodeConfig::mapping_of(std::string_view canonical) const {
  if (const auto own = mappings.find(canonical); own != mappings.end()) return &own->second;
  const DictionaryEntry* entry = dictionary ? dictionary->find(canonical) : nullptr;
  return entry ? &entry->mapping : nullptr;
}

bool Url::is_loopback() const {
  return host == "localhost" || host.ends_with(".localhost") || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

Strings read_header_names(const Input& names) {
  Strings lowered;
  if (names && !names.json().is_array()) names.expected("a list of header names");
  for (const Input& item : names.items()) {
    const std::string name = item.text();
    if (!std::all_of(name.begin(), name.end(), [](char c) {
          return is_letter(c) || is_digit(c) || is_among(c, std::string_view("!#$%&'*+-.^_`|~"));
        })) {
      item.reject("must be a header's name alone. Its value goes in the headers option.");
    }
    lowered.push_back(fold_case(name));
  }
  sort_unique(lowered);
  return lowered;
}

NodeConfig read_node(const Input& entry, std::string_view default_kind,
                     const NodeContext& context) {
  NodeConfig node;
  node.dictionary = context.dictionary;
  if (!entry.json().is_object()) entry.expected("an object");
  if (entry.failed()) return node;
  node.kind_name = entry["kind"].text_or(default_kind);
  node.name = entry["displayName"].text_or("");
  node.id = entry["nodeId"] ? entry["nodeId"].text() : node.name;
  connect(entry, context, node);
  if (!node.kind) return node;
  node.can = node.kind->capabilities();
  node.name = entry["displayName"].text();

  const bool is_local = node.kind_name == local_kind;
  // An index in the page is sent no requests.
  if (!is_local || entry.holds("dataUrl")) read_credentials(entry, context, node);
  node.allow_get = entry["allowGet"].flag_or(true);
  node.records = entry["records"].flag_or(is_local);
  if (node.records && !node.can.hits) {
    entry["records"].reject("is true, but the node's kind does not declare the hits capability.");
  }
  node.timeout_ms = entry["timeoutMs"].positive_or(context.timeout_ms);
  node.retries = entry["retries"].whole_or(context.retries, 0, most_retries);
  for (std::string& name : entry["permissions"].texts())
    node.permissions.push_back(std::move(name));
  if (entry["portalUrl"]) node.portal_url = read_url(entry["portalUrl"], context.parse_url).href;
  read_field_settings(entry, node);
  if (!node.can.reads_masking) node.masking = read_masking(entry["masking"]);
  read_node_entities(entry, context.entities, node);
  return node;
}

}  // namespace crosstally
