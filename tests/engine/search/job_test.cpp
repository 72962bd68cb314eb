#include "../support/test_engine.hpp"

namespace crosstally::testing {
namespace {

Json network_of(std::string_view kind) {
  Json network;
  for (const std::string name : {"a", "b", "c"}) {
    Json node = json(R"({"records":true,"retries":0,"fields":{"n":"long","k":"keyword"}})");
    node["kind"] = kind;
    node["displayName"] = name;
    const std::string url = "https://" + name;
    node.update(kind == "arranger" ? Json{{"graphqlUrl", url}, {"documentType", "file"}}
                                   : Json{{"url", url}, {"index", "i"}});
    network.push_back(node);
  }
  return json_object("network", network);
}

// Answers discovery with the declared fields, as OpenSearch or a Couchbase alias would.
void confirm_fields(TestEngine& engine) {
  for (const Sent& sent : std::vector(engine.host.pending.begin(), engine.host.pending.end())) {
    if (!sent.body.empty()) continue;
    engine.deliver(sent.ticket, {.reply = {200, R"({"indexDef":{},"indices":["i"],"fields":{
        "n":{"long":{"searchable":true,"aggregatable":true}},
        "k":{"keyword":{"searchable":true,"aggregatable":true}}}})"}});
  }
}

// Each node holds the hits 0 and 1, whose values are the node's number and 2.
std::string two_hits(const Sent& sent) {
  return concat({R"({"hits":{"total":2,"hits":[{"_id":"0","sort":[)", format_count(sent.node),
                 R"(,"0"]},{"_id":"1","sort":[2,"1"]}]}})"});
}

std::string names_of(const Json& result) {
  std::string names;
  for (const Json& hit : result["hits"]) {
    names += hit["nodeId"].get<std::string>() + hit["id"].get<std::string>();
  }
  return names;
}

void collect_values(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (!value.is_structured()) return;
  for (Json& inner : value) collect_values(inner, values);
}

constexpr std::string_view by_number = R"({"orderBy":[{"field":"n"}],"first":5})";

}  // namespace

TEST_CASE("a page does not depend on the order of replies") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 shuffle(seed);
    TestEngine engine(network_of("opensearch"));
    const Outcome& outcome = engine.start("search", json(by_number));
    confirm_fields(engine);
    engine.serve(two_hits, &shuffle);
    CHECK(names_of(outcome.result) == "a0b0a1b1c0");
  }
}

TEST_CASE("the sum of the partitions that nodes claim stays a count") {
  TestEngine engine(network_of("opensearch"));
  const Outcome& outcome = engine.start("search", json(by_number));
  confirm_fields(engine);
  engine.serve([](const Sent& sent) {
    return R"({"_shards":{"total":9007199254740991,"successful":2},)" + two_hits(sent).substr(1);
  });
  CHECK(outcome.result["complete"] == false);
  CHECK(outcome.result["status"]["failed"] > 0);
  CHECK(outcome.result["status"]["total"] <= limits::count);
}

TEST_CASE("a snapshot shows the hits so far, and is not complete") {
  TestEngine engine(network_of("opensearch"));
  const Outcome& outcome = engine.start("search", json(by_number), json(R"({"updates":true})"));
  confirm_fields(engine);
  engine.reply(1, two_hits(engine.request_to(1)));
  engine.wait(10);
  REQUIRE(outcome.snapshots.size() == 1);
  CHECK(names_of(outcome.snapshots[0]) == "b0b1");
  CHECK(outcome.snapshots[0]["complete"] == false);
  CHECK(outcome.snapshots[0]["status"] ==
        json(R"({"total":3,"successful":1,"failed":0,"errors":{}})"));
}

TEST_CASE("a reply with any value of the wrong type still settles the search") {
  const std::string_view fts_reply = R"({"status":{"total":2,"failed":1,"errors":{"p":"x"}},
    "total_hits":1,"hits":[{"index":"p","id":"1","score":1,"sort":["a","1"],"fields":{"k":"v"},
    "fragments":{"k":["<mark>v"]}}],
    "facets":{"f":{"total":1,"missing":0,"other":0,"terms":[{"term":"v","count":1}]}}})";
  const std::vector<std::array<std::string_view, 4>> cases = {
      {"opensearch", "search", by_number, R"({"_shards":{"total":1},"hits":{"total":{"value":1},
        "hits":[{"_id":"1","sort":[1,"1"],"_source":{"k":["v"]},"highlight":{"k":["v"]}}]}})"},
      {"arranger", "search", by_number, R"({"data":{"file":{"hits":{"total":1,"edges":[
        {"searchAfter":["-9223372036854775808","1"],"node":{"id":"1","n":1,"k":null}}]}}},
        "errors":[{"message":"String cannot represent value: [1]","path":[0,"node","k"]}]})"},
      {"appsearch", "search", by_number, R"({"data":{"search":{"totalCount":1,"pageInfo":
        {"endCursor":"c"},"nodes":[{"id":"1","fields":[{"field":"n","value":"1"}]}]}}})"},
      {"couchbase", "search", by_number, fts_reply},
      {"couchbase", "fts", R"({"query":{},"sort":["k"],"search_after":["a"],
        "facets":{"f":{"field":"k","size":1}}})",
       fts_reply}};

  for (const auto& [kind, operation, request, sound] : cases) {
    Json reply = json(sound);
    const auto run = [&] {
      TestEngine engine(network_of(kind));
      const Outcome& outcome = engine.start(operation, json(request));
      confirm_fields(engine);
      engine.serve([&](const Sent& /*sent*/) { return dump(reply); });
      REQUIRE(outcome.result.is_object());
      return outcome.result["hits"].size();
    };
    CHECK(run() == 3);
    std::vector<Json*> values;
    collect_values(reply, values);
    for (Json* value : values) {
      // Not -1, which is a masked count.
      for (Json other : json(R"([null, -2, "", [], {"x":[]}])")) {
        value->swap(other);
        CAPTURE(kind, operation, dump(reply));
        CHECK(run() <= 3);
        value->swap(other);
      }
    }
  }
}

}  // namespace crosstally::testing
