// All of a node's numbers in a result come from one round.
#include <catch2/generators/catch_generators.hpp>

#include "changing_node.hpp"

namespace crosstally::testing {
namespace {

Json facets_of(const Strings& fields) { return json_object("aggregations", fields); }

// The histogram needs a second round.
Json two_rounds() {
  return json(R"({"aggregations":{"k0":{},"n":{"stats":true,"histogram":{"interval":10}}}})");
}

// Everything in the result that is not a time.
Json numbers_of(Json result) {
  for (Json& node : result["nodes"]) {
    node.erase("asOf");
    node.erase("tookMs");
  }
  return result;
}

Json fresh_numbers(const ChangingNode& node, const Json& request) {
  TestEngine test(ChangingNode::options());
  const Outcome& outcome = test.start("query", request);
  node.serve(test);
  REQUIRE(outcome.result["exact"] == true);
  return numbers_of(outcome.result);
}

enum class Change : std::uint8_t { added, deleted, in_place };

void apply(Change change, ChangingNode& node) {
  if (change != Change::added && !node.records.empty()) node.records.erase(node.records.begin());
  if (change != Change::deleted) node.add(1, "new", 85);
}

ChangingNode ten_records() {
  ChangingNode node;
  node.add(6, "a", 12);
  node.add(4, "b", 29);
  return node;
}

}  // namespace

TEST_CASE("Opening another facet after a write asks for all numbers again") {
  ChangingNode node = ten_records();
  TestEngine test(ChangingNode::options());
  test.start("query", facets_of({"k0"}));
  node.serve(test);
  apply(GENERATE(Change::added, Change::deleted, Change::in_place), node);
  const Outcome& outcome = test.start("query", facets_of({"k0", "k1"}));
  CHECK(node.serve(test) == 1);
  CHECK(numbers_of(outcome.result) == fresh_numbers(node, facets_of({"k0", "k1"})));
  // Closing it again shows the newer moment.
  CHECK(numbers_of(test.start("query", facets_of({"k0"})).result) ==
        fresh_numbers(node, facets_of({"k0"})));
}

TEST_CASE("Two cached rounds are never pieced together") {
  const ChangingNode node = ten_records();
  TestEngine test(ChangingNode::options());
  for (const char* field : {"k0", "k1"}) {
    test.start("query", facets_of({field}));
    node.serve(test);
  }
  test.start("query", facets_of({"k0", "k1"}));
  CHECK(probes_in(test.request_to(0).body).size() == 3);
}

TEST_CASE("A write between the rounds of a run replaces the earlier answers") {
  ChangingNode node = ten_records();
  Json options = ChangingNode::options();
  options["cache"] = GENERATE(true, false);
  TestEngine test(options);
  const Outcome& outcome = test.start("query", two_rounds());
  node.reply_once(test);
  node.reply_once(test);
  apply(GENERATE(Change::added, Change::deleted, Change::in_place), node);
  CHECK(node.serve(test) == 1);
  CHECK(numbers_of(outcome.result) == fresh_numbers(node, two_rounds()));
}

TEST_CASE("Going back to a view of several rounds costs no request, and keeps its date") {
  const ChangingNode node = ten_records();
  TestEngine test(ChangingNode::options());
  const Outcome& first = test.start("query", two_rounds());
  while (!test.host.pending.empty()) {
    test.wait(10);
    node.reply_once(test);
  }
  CHECK(first.result["nodes"][0]["asOf"] == test.date());
  test.wait(1'000);
  // A newer round that has the view's first questions, but not its histogram.
  test.start("query", json(R"({"aggregations":{"k0":{},"k1":{},"n":{"stats":true}}})"));
  node.serve(test);
  const Outcome& again = test.start("query", two_rounds());
  REQUIRE(again.is_settled());
  CHECK(numbers_of(again.result) == numbers_of(first.result));
  CHECK(again.result["nodes"][0]["asOf"] == first.result["nodes"][0]["asOf"]);
}

TEST_CASE("A run joins a round in flight only if that has all its questions") {
  const ChangingNode node = ten_records();
  TestEngine test(ChangingNode::options());
  test.start("query", facets_of({"k0", "k1"}));
  node.reply_once(test);
  const Outcome& fewer = test.start("query", facets_of({"k1"}));
  CHECK(test.host.pending.size() == 1);
  test.start("query", facets_of({"k1", "k2"}));
  CHECK(probes_in(test.host.pending.at(1).body).size() == 3);
  test.engine().cancel(1, test.now);
  node.reply_once(test);
  CHECK(fewer.result["total"] == 10);
}

TEST_CASE("A run does not fail for a question of the round that it joined") {
  const ChangingNode node = ten_records();
  TestEngine test(ChangingNode::options());
  const Outcome& search = test.start("search", facets_of({"k0"}));
  node.reply_once(test);
  const Outcome& query = test.start("query", facets_of({"k0"}));
  REQUIRE(test.host.pending.size() == 2);
  REQUIRE(has(test.request_to(0).body, "hits"));
  test.reply(0, "No.", 403);
  node.serve(test);
  CHECK(search.result["nodes"][0]["reason"] == "forbidden");
  CHECK(query.result["exact"] == true);
}

TEST_CASE("A search fetches its hits once, while its total follows its facets") {
  ChangingNode node = ten_records();
  TestEngine test(ChangingNode::options());
  const Outcome& outcome = test.start("search", two_rounds());
  for (int request = 0; request < 3; ++request) node.reply_once(test);
  apply(Change::added, node);
  CHECK(node.serve(test) == 1);
  CHECK_FALSE(has(test.host.log.back().body, "hits"));
  CHECK(outcome.result["total"] == 11);
  CHECK(outcome.result["aggregations"] == fresh_numbers(node, two_rounds())["aggregations"]);
  CHECK(test.start("search", two_rounds()).result["hits"] == outcome.result["hits"]);
}

TEST_CASE("Answers that contradict each other are asked for once more, past the cache") {
  ChangingNode node = ten_records();
  node.added_to_totals = 5;
  TestEngine test(ChangingNode::options());
  const Outcome& outcome = test.start("query", facets_of({"k0"}));
  const Outcome& twin = test.start("query", facets_of({"k0"}));
  node.reply_once(test);
  node.reply_once(test);
  const bool passes = GENERATE(true, false);
  if (passes) node.added_to_totals = 0;
  CHECK(node.serve(test) == 1);
  CHECK(outcome.result["exact"] == passes);
  CHECK(twin.result == outcome.result);
  // Even a node that always contradicts itself is not asked again on the way back.
  CHECK(test.start("query", facets_of({"k0"})).result == outcome.result);
}

TEST_CASE("In any order of writes, runs and replies, each result is one state of the node") {
  const std::vector<Json> requests = {facets_of({"k0"}), facets_of({"k1"}), facets_of({"k0", "k1"}),
                                      two_rounds()};
  for (unsigned seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::vector<ChangingNode> states = {ten_records()};
    TestEngine test(ChangingNode::options());
    std::vector<std::pair<const Json*, const Outcome*>> runs;
    for (int step = 0; step < 40; ++step) {
      const auto choice = random() % 6;
      const auto& pending = test.host.pending;
      if (choice == 0) {
        apply(static_cast<Change>(random() % 3), states.emplace_back(ChangingNode(states.back())));
        test.wait(random() % 2 == 0 && pending.empty() ? 200'000 : 1);
      } else if (choice < 3) {
        const Json& request = requests[random() % requests.size()];
        runs.emplace_back(&request, &test.start("query", request));
      } else if (!pending.empty()) {
        states.back().reply(test, Sent(pending[random() % pending.size()]));
      }
    }
    states.back().serve(test, &random);
    std::set<Json> possible;
    for (const ChangingNode& state : states) {
      for (const Json& request : requests) possible.insert(fresh_numbers(state, request));
    }
    for (const auto& [request, outcome] : runs)
      CHECK(possible.contains(numbers_of(outcome->result)));
  }
}

}  // namespace crosstally::testing
