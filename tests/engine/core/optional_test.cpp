// One field's failure costs a node none of its other counts.
#include <catch2/generators/catch_generators.hpp>

#include "changing_node.hpp"

namespace crosstally::testing {
namespace {

Json sixteen_facets() {
  Json request;
  for (std::size_t i = 0; i < 16; ++i)
    request["aggregations"]["k" + format_count(i)] = Json::object();
  return request;
}

ChangingNode failing_for(std::set<std::string> fields) {
  ChangingNode node{.failing_fields = std::move(fields)};
  node.add(3, "a", 1);
  return node;
}

std::set<std::string> inexact_facets(const Json& result) {
  std::set<std::string> names;
  for (const auto& [name, facet] : result["aggregations"].items()) {
    if (facet["exact"] == false) names.insert(name);
  }
  return names;
}

std::size_t requests_naming(const TestEngine& test, std::string_view field) {
  return std::ranges::count_if(test.host.log,
                               [&](const Sent& sent) { return has(sent.body, quote(field)); });
}

}  // namespace

TEST_CASE("The fields that fail are found in any order of arrival, and the rest stand") {
  const Incoming fault =
      GENERATE(Incoming{.fault = Fault::too_large}, Incoming{.reply = {500, "No."}},
               Incoming{.fault = Fault::thrown}, Incoming{.reply = {200, "{}"}});
  for (unsigned seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    ChangingNode node = failing_for({});
    node.fault = fault;
    for (unsigned i = 0; i <= seed; ++i)
      node.failing_fields.insert("k" + format_count(random() % 16));
    TestEngine test(ChangingNode::options());
    const Outcome& outcome = test.start("query", sixteen_facets());
    const std::size_t requests = node.serve(test, &random);
    CHECK(requests <= 8 + 4 * node.failing_fields.size());
    CHECK(outcome.result["total"] == 3);
    CHECK(outcome.result["exact"] == true);
    CHECK(inexact_facets(outcome.result) == node.failing_fields);
  }
}

TEST_CASE("A failure that is no question's own is not searched for") {
  ChangingNode node = failing_for({"k1"});
  node.fault = GENERATE(Incoming{.reply = {401, "No."}}, Incoming{.reply = {403, "No."}},
                        Incoming{.reply = {503, "No."}}, Incoming{.fault = Fault::no_reply});
  TestEngine test(ChangingNode::options());
  const Outcome& outcome = test.start("query", sixteen_facets());
  CHECK(node.serve(test) == 2);
  CHECK(outcome.result["nodes"][0]["status"] == "ERROR");
}

TEST_CASE("A node that cannot give its total is spared the search") {
  const ChangingNode node = failing_for({"total"});
  TestEngine test(ChangingNode::options());
  const Outcome& outcome = test.start("query", sixteen_facets());
  node.serve(test);
  CHECK(test.host.log.size() == 3);
  CHECK(outcome.result["nodes"][0]["reason"] == "too_large");
}

TEST_CASE("A question that failed is not asked again in later rounds") {
  const ChangingNode node = failing_for({"k0"});
  Json options = ChangingNode::options();
  options["cache"] = false;
  TestEngine test(options);
  const Outcome& outcome =
      test.start("query", json(R"({"aggregations":{"k0":{},"n":{"histogram":{"interval":5}}}})"));
  node.serve(test);
  CHECK(has(test.host.log.back().body, "histogram"));
  CHECK(requests_naming(test, "k0") == 2);
  CHECK(inexact_facets(outcome.result) == std::set<std::string>{"k0"});
}

TEST_CASE("A failure is remembered until it is old, or the caller retries") {
  ChangingNode node = failing_for({"k0"});
  TestEngine test(ChangingNode::options());
  const auto inexact_after = [&](std::string_view request) {
    const Outcome& outcome = test.start("query", json(request));
    node.serve(test);
    return inexact_facets(outcome.result).size();
  };
  CHECK(inexact_after(R"({"aggregations":["k0"]})") == 1);
  test.host.log.clear();
  CHECK(inexact_after(R"({"aggregations":["k0"]})") == 1);
  CHECK(test.host.log.empty());
  CHECK(inexact_after(R"({"aggregations":["k0","k1"]})") == 1);
  CHECK(requests_naming(test, "k0") == 0);

  // Under another filter it may do, so it is asked, but apart from the others.
  test.host.log.clear();
  CHECK(inexact_after(R"({"aggregations":["k0","k1"],
      "filters":{"op":"in","content":{"fieldName":"k2","value":["a"]}}})") == 1);
  CHECK(test.host.log.size() == 2);

  node.failing_fields.clear();
  if (GENERATE(true, false)) {
    test.engine().retry(0);
  } else {
    test.wait(300'000);
  }
  CHECK(inexact_after(R"({"aggregations":["k0"]})") == 0);
}

TEST_CASE("A rejected field keeps its failure if the node is slow to list its fields again") {
  ChangingNode node = failing_for({"k0"});
  node.fault = {.fault = Fault::thrown};
  TestEngine test(ChangingNode::options());
  test.start("query", Json::object());
  node.serve(test);
  const Outcome& outcome = test.start("query", json(R"({"aggregations":["k0","k1"]})"));
  while (!test.request_to(0).body.empty()) node.reply_once(test);
  test.wait(30'000);
  CHECK(outcome.result["total"] == 3);
  CHECK(inexact_facets(outcome.result) == std::set<std::string>{"k0"});
}

}  // namespace crosstally::testing
