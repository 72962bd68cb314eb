#include "crosstally/config/network_file.hpp"

#include <array>
#include <set>

#include "crosstally/base/limits.hpp"
#include "crosstally/json/parse.hpp"

namespace crosstally {
namespace {

// What Arranger 3.0 and 3.1 read beside `network`, in a configuration that is kept as one file.
constexpr auto arranger_keys = std::to_array<std::string_view>({"allowedCorsOrigins",
                                                                "catalogId",
                                                                "catalogueConfigsPath",
                                                                "charts",
                                                                "description",
                                                                "disableDownloads",
                                                                "disableFilters",
                                                                "disableGraphQLIntrospection",
                                                                "disablePlayground",
                                                                "documentType",
                                                                "downloads",
                                                                "enableAdmin",
                                                                "enableDebug",
                                                                "enableGraphQLBatching",
                                                                "enableLogs",
                                                                "enableSets",
                                                                "esHost",
                                                                "esIndex",
                                                                "esPass",
                                                                "esUser",
                                                                "extended",
                                                                "facets",
                                                                "index",
                                                                "matchbox",
                                                                "maxAliases",
                                                                "maxDepth",
                                                                "nestingPrefix",
                                                                "pingMs",
                                                                "pingPath",
                                                                "readyPath",
                                                                "searchEngine",
                                                                "serverPort",
                                                                "sets",
                                                                "table"});

// The path of the first key that its object already has.
std::optional<std::string> repeated_key(Value value) {
  std::set<std::string_view> keys;
  std::size_t position = 0;
  for (const Value item : value) {
    const bool is_repeated = value.is_object() && !keys.insert(item.name()).second;
    if (const auto below = is_repeated ? std::optional<std::string>("") : repeated_key(item)) {
      return value.is_array() ? concat({"[", format_count(position), "]", *below})
                              : concat({".", shorten(item.name(), 120), *below});
    }
    ++position;
  }
  return {};
}

}  // namespace

Result<Json> parse_network_file(std::string_view text) {
  if (text.find_first_of("{[") == std::string_view::npos) {
    return Problem{reason::invalid_config,
                   "network must be the content of network.json, as an object or as JSON text."};
  }
  std::size_t bytes_read = 0;
  auto document = Document::read(text, {}, limits::document_bytes, &bytes_read);
  if (!document && document.error().code == reason::too_large) {
    return parse_json(text, reason::invalid_config, "network.json");  // names the limit
  }
  if (!document) {
    const auto line = std::ranges::count(text.substr(0, bytes_read), '\n') + 1;
    return Problem{reason::invalid_config,
                   concat({"network.json is not valid JSON at line ", format_count(line),
                           ". JSON takes straight double quotes, and no comments or trailing "
                           "commas."})};
  }
  auto repeated = repeated_key(document->root());
  if (!repeated) return to_json(document->root());
  if (repeated->starts_with('.')) repeated->erase(0, 1);
  return Problem{reason::invalid_config,
                 concat({"network.json has ", repeated->empty() ? quote("") : *repeated,
                         " twice, so the first would be lost. Keep one.",
                         repeated->ends_with("localNode")
                             ? R"( A further file is an entry of remoteNodes with "kind": "local".)"
                             : ""})};
}

Input network_in(const Input& file) {
  if (file.json().is_object()) file.accept("portal");
  if (!file.holds("network")) return file.called("network");
  for (const std::string_view key : arranger_keys) file.accept(key);
  return file["network"].called("network");
}

}  // namespace crosstally
