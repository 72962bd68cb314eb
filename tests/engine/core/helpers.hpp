// Small Arranger networks and their replies, written by hand.
#pragma once

#include <catch2/matchers/catch_matchers_string.hpp>

#include "../support/test_engine.hpp"

namespace crosstally::testing {

using Catch::Matchers::ContainsSubstring;

// Nodes "a", "b" and so on, which declare their fields, so that no discovery is needed.
inline Json arranger_network(std::size_t nodes) {
  Json options;
  for (std::size_t i = 0; i < nodes; ++i) {
    const std::string name =
        i < 26 ? std::string(1, static_cast<char>('a' + i)) : "z" + format_count(i);
    options["network"]["remoteNodes"].push_back(
        {{"displayName", name},
         {"documentType", "file"},
         {"graphqlUrl", concat({"https://", name, ".example/graphql"})},
         {"fields", json(R"({"sex":"keyword","age":"integer","seen":"date"})")}});
  }
  return options;
}

inline Json& node_of(Json& options, std::size_t node) {
  return options["network"]["remoteNodes"][node];
}

inline Json by_sex() { return json(R"({"aggregations":["sex"]})"); }

// The reply to `by_sex`, or to a request for the total alone.
inline std::string sex_reply(Count hits, std::string_view buckets = "[]") {
  return concat({R"({"data":{"file":{"hits":{"total":)", format_count(hits),
                 R"(},"aggregations":{"sex":{"buckets":)", buckets, "}}}}}"});
}

// As in "x:3 y:1".
inline std::string buckets_text(const Json& aggregation) {
  Strings parts;
  for (const Json& bucket : aggregation["buckets"]) {
    parts.push_back(bucket["key"].get<std::string>() + ':' + dump(bucket["doc_count"]));
  }
  return join(parts, " ");
}

inline std::string config_error(const Json& options) {
  auto config = read_config(dump(options), parse_test_url);
  if (config) return "accepted";
  CHECK(config.error().code == reason::invalid_config);
  return config.error().message;
}

// Also checks that the refusal came before any request.
inline std::string request_error(const Json& request) {
  TestEngine test(arranger_network(1));
  const Outcome& outcome = test.start("query", request);
  if (!outcome.error) return "accepted";
  CHECK(test.host.log.empty());
  return outcome.error->message;
}

}  // namespace crosstally::testing
