// Bounds and causes, from replies that are written by hand.
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

constexpr std::string_view six_and_four =
    R"([{"key":"F","doc_count":6},{"key":"M","doc_count":4}])";

Json cause_of(std::string_view code, std::string_view node) {
  return Json::array({{{"code", code}, {"nodeId", node}}});
}

// One node of a kind that gives these answers, by a word that tells their probes apart.
Json answered_by(std::string_view request,
                 const std::vector<std::pair<std::string, Json>>& answers) {
  TestEngine test(json(R"({"host":{"kinds":{"k":{"numbers":true,"terms":true}}},"network":[
      {"displayName":"a","kind":"k","fields":{"n":"long","tag":"keyword"}}]})"));
  const Outcome& outcome = test.start("query", json(request));
  test.serve([&](const Sent& sent) {
    Json given;
    for (const Json& probe : probes_in(sent.body)) {
      const auto fits = [&](const auto& answer) { return has(dump(probe), answer.first); };
      given.push_back(std::ranges::find_if(answers, fits)->second);
    }
    return dump(json_object("answers", given));
  });
  return outcome.result;
}

}  // namespace

TEST_CASE("An exact result has no bounds and no causes") {
  TestEngine test(arranger_network(2));
  const Json& result = test.start("query", by_sex()).result;
  test.serve([](const Sent&) { return sex_reply(10, six_and_four); });
  CHECK(result["exact"] == true);
  CHECK(result["undecided"] == 0);
  CHECK(result["aggregations"]["sex"]["total"] == 20);
  CHECK_FALSE(has(dump(result), "atMost"));
  CHECK_FALSE(has(dump(result), "causes"));
}

TEST_CASE("A failed node takes the upper bound from every count, unless it was left out") {
  TestEngine test(arranger_network(2));
  const Json& result =
      test.start("query", json(R"({"aggregations":{"sex":{"byNode":true}}})")).result;
  test.reply(0, sex_reply(10, six_and_four));
  test.reply(1, "{}", 403);
  CHECK(result["total"] == 10);
  CHECK(result.at("atMost").is_null());
  CHECK(result["causes"] == cause_of("forbidden", "b"));
  CHECK_FALSE(result["nodes"][0].contains("atMost"));
  CHECK(result["nodes"][1].at("atMost").is_null());
  CHECK(
      result["aggregations"]["sex"]["buckets"][0] ==
      json(
          R"({"key":"F","doc_count":6,"atMost":null,"byNode":{"a":6},"byNodeAtMost":{"b":null}})"));

  const Json& alone = test.start("query", json(R"({"nodesFilter":["a"]})")).result;
  test.serve([](const Sent&) { return sex_reply(10); });
  CHECK(alone["exact"] == true);
}

TEST_CASE("A list that does not cover the total is not exact, and its counts stand") {
  TestEngine test(arranger_network(1));
  const Json& result = test.start("query", by_sex()).result;
  test.serve([](const Sent&) { return sex_reply(20, six_and_four); });
  CHECK(result["complete"] == true);
  CHECK(result["causes"] == cause_of("inconsistent", "a"));
  CHECK(result["aggregations"]["sex"]["causes"] == cause_of("inconsistent", "a"));
  CHECK(result["aggregations"]["sex"]["buckets"][0] ==
        json(R"({"key":"F","doc_count":6,"atMost":null})"));
}

TEST_CASE("A list with a bucket above the total proves no count") {
  TestEngine test(arranger_network(1));
  const Json& result = test.start("query", by_sex()).result;
  test.serve([](const Sent&) { return sex_reply(5, six_and_four); });
  CHECK(result["aggregations"]["sex"]["exact"] == false);
  CHECK(result["aggregations"]["sex"]["buckets"].empty());
}

TEST_CASE("A histogram must agree with its stats and the total") {
  const auto is_exact = [](std::string_view buckets, Count missing = 1) {
    const Json result = answered_by(R"({"aggregations":{"n":{"histogram":{"interval":10}}}})",
                                    {{"histogram", json_object("buckets", json(buckets))},
                                     {"stats", json(R"({"count":3,"min":12,"max":29,"sum":61})")},
                                     {"missing", json_object("count", missing)},
                                     {"count", json_object("count", 4)}});
    return result["aggregations"]["n"]["exact"] == true;
  };
  CHECK(is_exact(R"([{"key":10,"count":1},{"key":20,"count":2}])"));
  CHECK_FALSE(is_exact(R"([{"key":10,"count":1},{"key":20,"count":2}])", 0));
  CHECK_FALSE(is_exact(R"([{"key":10,"count":1},{"key":80,"count":2}])"));
  CHECK_FALSE(is_exact(R"([{"key":10,"count":2},{"key":20,"count":2}])"));
  CHECK_FALSE(is_exact(R"([{"key":10,"count":1},{"key":20,"count":1}])"));
  CHECK_FALSE(is_exact("[]"));
}

TEST_CASE("A value that a cut list leaves out is bounded by what the node said of it") {
  TestEngine test(json(R"({"host":{"kinds":{"k":{"terms":true}}},"network":[
      {"displayName":"a","kind":"k","fields":{"tag":"keyword"}},
      {"displayName":"b","kind":"k","fields":{"tag":"keyword"}}]})"));
  const Json& result =
      test.start("query", json(R"({"aggregations":{"tag":{"byNode":true}}})")).result;
  test.reply(0, R"({"answers":[{"count":9},{"missing":0,"buckets":[{"key":"x","count":9}]}]})");
  test.reply(1, R"({"answers":[{"count":9},
      {"missing":0,"unlistedAtMost":2,"buckets":[{"key":"y","count":5}]}]})");
  const Json& tag = result["aggregations"]["tag"];
  CHECK(result["exact"] == true);
  CHECK(tag["causes"] == cause_of("cut_list", "b"));
  CHECK(tag["buckets"] == json(R"([
      {"key":"x","doc_count":9,"atMost":11,"byNode":{"a":9},"byNodeAtMost":{"b":2}},
      {"key":"y","doc_count":5,"byNode":{"b":5}}])"));
}

}  // namespace crosstally::testing
