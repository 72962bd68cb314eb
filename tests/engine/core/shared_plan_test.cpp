#include "helpers.hpp"

namespace crosstally::testing {
namespace {

// Each node differs from the plain one in at most one way, so that many are alike.
Json varied_network(std::mt19937& random) {
  const Json variations = json(R"([{}, {}, {}, {"documentType":"donor"},
      {"fieldMap":{"sex":"race","race":"sex"}}, {"valueMap":{"sex":{"f":"F"}}},
      {"filter":{"op":"gt","content":{"fieldName":"age","value":17}}},
      {"fields":{"age":"float"}}, {"fields":{"sex":"boolean"}}, {"fields":{"race":null}}])");
  Json options = arranger_network(8);
  for (Json& node : options["network"]["remoteNodes"]) {
    node["fields"]["race"] = "keyword";
    node.merge_patch(variations[random() % variations.size()]);
  }
  return options;
}

Json random_request(std::mt19937& random) {
  const Json facets = json(R"([["sex"], ["sex","race"], ["race","age"], {"race":{"top":1}}])");
  const Json filters = json(R"([null, {"op":"in","content":{"fieldName":"sex","value":["F"]}},
      {"op":"gte","content":{"fieldName":"age","value":0.1}}])");
  return {{"aggregations", facets[random() % facets.size()]},
          {"filters", filters[random() % filters.size()]}};
}

// Every request and result of some browsing, during which the nodes' caches come to differ.
Strings transcript(const Json& options, std::mt19937 random) {
  TestEngine test(options);
  Strings lines;
  for (int click = 0; click < 8; ++click) {
    test.engine().forget(random() % 8);
    const Outcome& outcome = test.start("query", random_request(random));
    test.serve([](const Sent& sent) {
      const Json buckets = {{"buckets", {{{"key", "f"}, {"doc_count", sent.node + 1}}}}};
      const Json facets = {
          {"sex", buckets}, {"race", buckets}, {"age", json(R"({"stats":{"count":0}})")}};
      Json data = {{"hits", {{"total", sent.node + 1}}}, {"aggregations", facets}};
      for (int alias = 0; alias < 8; ++alias) {
        (data["s" + format_count(alias)] = facets)["total"] = sent.node + 1;
      }
      return dump({{"data", {{"file", data}, {"donor", data}}}});
    });
    REQUIRE(outcome.result["complete"] == true);
    lines.push_back(dump(outcome.result));
  }
  for (const Sent& sent : test.host.log) lines.push_back(concat({sent.url, " ", sent.body}));
  return lines;
}

}  // namespace

TEST_CASE("Nodes that share a plan are asked what each would be asked alone") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Json alike = varied_network(random);
    Json unlike = alike;
    for (Json& node : unlike["network"]["remoteNodes"]) {
      node["fields"]["only_" + node["displayName"].get<std::string>()] = "keyword";
    }
    CHECK(transcript(alike, random) == transcript(unlike, random));
  }
}

}  // namespace crosstally::testing
