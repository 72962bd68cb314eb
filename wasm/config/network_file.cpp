#include "crosstally/config/network_file.hpp"

#include <array>
#include <set>

#include "crosstally/base/limits.hpp"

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

// Stops at the first key that its object already has, or where the text is not JSON.
class MistakeFinder final : public nlohmann::json_sax<Json> {
 public:
  std::string repeated;  // the key's path
  std::optional<std::size_t> broken_at;

  bool null() override { return pass_value(); }
  bool boolean(bool /*value*/) override { return pass_value(); }
  bool number_integer(number_integer_t /*value*/) override { return pass_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return pass_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
    return pass_value();
  }
  bool string(string_t& /*value*/) override { return pass_value(); }
  bool binary(binary_t& /*value*/) override { return pass_value(); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_array() override { return leave(); }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    broken_at = position;
    return false;
  }

  bool key(string_t& name) override {
    levels_.back().key = name;
    if (levels_.back().keys.insert(name).second) return true;
    for (const Level& level : levels_) {
      repeated += level.keys.empty()
                      ? concat({"[", format_count(level.values), "]"})
                      : concat({repeated.empty() ? "" : ".", shorten(level.key, 120)});
    }
    if (repeated.empty()) repeated = quote(name);
    return false;
  }

 private:
  struct Level {
    std::set<std::string> keys;  // none in a list
    std::string key;
    std::size_t values = 0;
  };

  bool pass_value() {
    if (!levels_.empty()) ++levels_.back().values;
    return true;
  }
  bool enter() {
    levels_.emplace_back();
    return levels_.size() <= limits::json_depth;
  }
  bool leave() {
    levels_.pop_back();
    return pass_value();
  }

  std::vector<Level> levels_;
};

}  // namespace

Result<Json> parse_network_file(std::string_view text) {
  if (text.find_first_of("{[") == std::string_view::npos) {
    return Problem{reason::invalid_config,
                   "network must be the content of network.json, as an object or as JSON text."};
  }
  auto content = parse_json(text, reason::invalid_config, "network.json");
  if (text.size() > limits::document_bytes) return content;
  MistakeFinder finder;
  Json::sax_parse(text.begin(), text.end(), &finder);
  if (finder.broken_at) {
    const auto line = std::ranges::count(text.substr(0, *finder.broken_at - 1), '\n') + 1;
    return Problem{reason::invalid_config,
                   concat({"network.json is not valid JSON at line ", format_count(line),
                           ". JSON takes straight double quotes, and no comments or trailing "
                           "commas."})};
  }
  if (finder.repeated.empty()) return content;
  return Problem{
      reason::invalid_config,
      concat({"network.json has ", finder.repeated, " twice, so the first would be lost. Keep one.",
              finder.repeated.ends_with("localNode")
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
