// A first query that is sent beside discovery.
#include <catch2/generators/catch_generators.hpp>

#include "helpers.hpp"

namespace crosstally::testing {
namespace {

Json undeclared_node(std::string_view settings = "{}") {
  Json options = arranger_network(1);
  options["retries"] = 0;
  node_of(options, 0).erase("fields");
  node_of(options, 0).update(json(settings));
  return options;
}

std::string fields_reply(std::string_view type_of_sex) {
  return concat({R"({"data":{"file":{"configs":{"extended":[{"fieldName":"sex","type":")",
                 type_of_sex,
                 R"("},{"fieldName":"a","type":"keyword"},{"fieldName":"b","type":"keyword"},
      {"fieldName":"c","type":"keyword"},{"fieldName":"age","type":"long"}]}}}})"});
}

Json four_facets() { return json_object("aggregations", Json::array({"a", "b", "c", "sex"})); }

// Each facet has this one bucket.
std::string facets_reply(std::string_view bucket) {
  Json found = json_object("hits", json_object("total", json(bucket)["doc_count"]));
  for (const char* name : {"a", "b", "c", "sex"}) {
    found["aggregations"][name]["buckets"].push_back(json(bucket));
  }
  return dump(json_object("data", json_object("file", found)));
}

std::string three_women() { return facets_reply(R"({"key":"F","doc_count":3})"); }

void answer(TestEngine& test, std::size_t request, std::string_view body, int status = 200) {
  test.deliver(test.host.log.at(request).ticket, {.reply = {status, body}});
}

constexpr std::size_t discovery = 0;
constexpr std::size_t guess = 1;

}  // namespace

TEST_CASE("A first view takes one round trip, whichever reply comes first") {
  TestEngine test(undeclared_node());
  const Outcome& outcome = test.start("query", four_facets());
  REQUIRE(test.host.pending.size() == 2);
  const bool is_guess_first = GENERATE(true, false);
  const double answered_at = test.date() + (is_guess_first ? 0 : 50);
  if (is_guess_first) answer(test, guess, three_women());
  test.wait(50);
  CHECK(!outcome.is_settled());
  answer(test, discovery, fields_reply("keyword"));
  if (!is_guess_first) answer(test, guess, three_women());
  CHECK(outcome.result["exact"] == true);
  CHECK(buckets_text(outcome.result["aggregations"]["sex"]) == "F:3");
  CHECK(outcome.result["nodes"][0]["asOf"] == answered_at);
  CHECK(test.start("query", four_facets()).is_settled());
  CHECK(test.host.log.size() == 2);
  CHECK(test.engine().calls() == 0);
}

TEST_CASE("A wrong guess is neither read nor held against the node") {
  TestEngine test(undeclared_node());
  const Outcome& outcome = test.start("query", four_facets());
  const int status = GENERATE(0, 200, 400, 401, 503);
  if (status != 0) answer(test, guess, three_women(), status);
  CHECK(test.host.log.size() == 2);
  answer(test, discovery, fields_reply("text"));
  CHECK(test.host.aborted == (status == 0 ? 1 : 0));
  test.reply(0, facets_reply(R"({"key":"M","doc_count":2})"));
  CHECK(outcome.result["complete"] == true);
  CHECK(buckets_text(outcome.result["aggregations"]["a"]) == "M:2");
  CHECK(test.engine().calls() == 0);
}

TEST_CASE("A guess suits a boolean as well as a keyword") {
  TestEngine test(undeclared_node());
  const Outcome& outcome = test.start("query", four_facets());
  answer(test, guess, facets_reply(R"({"key":"1","key_as_string":"true","doc_count":2})"));
  answer(test, discovery, fields_reply("boolean"));
  CHECK(buckets_text(outcome.result["aggregations"]["sex"]) == "true:2");
  CHECK(test.host.log.size() == 2);
}

TEST_CASE("A guess whose facets do not add up to the total is asked again with other witnesses") {
  TestEngine test(undeclared_node());
  const Outcome& outcome = test.start("query", json(R"({"aggregations":["sex"]})"));
  Json reply = json(three_women());
  reply["data"]["file"].update(json(R"({"checkAll":{"total":3},
      "checkOwnFacets":{"sex":{"sizes":[{"doc_count":9}]}}})"));
  answer(test, guess, dump(reply));
  answer(test, discovery, fields_reply("keyword"));
  CHECK(!outcome.is_settled());
  REQUIRE(test.host.pending.size() == 1);
  CHECK(has(test.host.pending[0].body, "a{...sizes}"));
}

TEST_CASE("A confirmed guess that failed is retried as any call is") {
  TestEngine test(undeclared_node(R"({"retries":1})"));
  const Outcome& outcome = test.start("query", four_facets());
  answer(test, guess, "", 503);
  answer(test, discovery, fields_reply("keyword"));
  test.wait(200);
  test.reply(0, three_women());
  CHECK(outcome.result["exact"] == true);
}

TEST_CASE("A guess ends with a failed discovery, and with its run") {
  TestEngine test(undeclared_node());
  const Outcome& outcome = test.start("query", four_facets());
  if (GENERATE(true, false)) answer(test, guess, three_women());
  if (GENERATE(true, false)) {
    answer(test, discovery, "", 403);
    CHECK(outcome.result["total"] == 0);
    CHECK(outcome.result["complete"] == false);
  } else {
    test.engine().cancel(test.last_run(), test.now);
  }
  CHECK(test.host.pending.empty());
  CHECK(test.engine().calls() == 0);
}

TEST_CASE("Queries that start together send one guess") {
  TestEngine test(undeclared_node());
  test.start("query", four_facets());
  const RunId first = test.last_run();
  const Outcome& second = test.start("query", four_facets());
  if (GENERATE(false, true)) test.engine().cancel(first, test.now);
  answer(test, discovery, fields_reply("keyword"));
  answer(test, guess, three_women());
  CHECK(second.result["total"] == 3);
  CHECK(test.host.log.size() == 2);
}

TEST_CASE("Nothing is guessed that the node's settings might keep back") {
  const auto requests = [](const Json& options, const Json& request, const char* call = "query") {
    TestEngine test(options);
    CHECK(!test.start(call, request).is_settled());
    return test.host.log;
  };
  CHECK(requests(undeclared_node(), four_facets()).size() == 2);
  const Json fixed =
      undeclared_node(R"({"filter":{"op":"in","content":{"fieldName":"sex","value":["F"]}}})");
  CHECK(requests(fixed, four_facets()).size() == 1);
  CHECK(requests(undeclared_node(R"({"records":true})"), four_facets(), "search").size() == 1);
  for (const char* name : {"_id", "donor-id"}) {
    CHECK(requests(undeclared_node(),
                   json_object("aggregations", Json::array({"a", "b", "c", "sex", name})))
              .size() == 1);
  }
  const Json declared = json(R"({"network":[{"displayName":"a","kind":"opensearch",
      "url":"https://a.example","index":"i","fields":{"age":"long"}}]})");
  for (const Sent& sent : requests(declared, four_facets())) CHECK(!has(sent.body, "sex"));
  CHECK(has(requests(declared, json(R"({"aggregations":["age"]})")).back().body, "age"));

  Json with_ids = undeclared_node(R"({"fieldMap":{"donor":"code","other":"code"}})");
  with_ids["network"]["entities"] = json(R"({"donor":{"id":"donor"}})");
  CHECK(requests(with_ids, four_facets()).size() == 1);
  with_ids["network"]["dictionary"] =
      json(R"({"donor":{"type":"keyword"},"other":{"type":"keyword"},"sex":{"type":"keyword"},
               "a":{"type":"keyword"},"b":{"type":"keyword"},"c":{"type":"keyword"}})");
  const auto sent =
      requests(with_ids, json(R"({"aggregations":["sex","a","b","c","donor","other"]})"));
  REQUIRE(sent.size() == 2);
  CHECK(!has(sent[guess].body, "code"));
  CHECK(
      requests(with_ids, json(R"({"count":"donor","aggregations":["sex","a","b","c"]})")).size() ==
      1);
}

}  // namespace crosstally::testing
