// The bound on the searches in flight on one node.
#include "crosstally/live/call_queue.hpp"
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

// Each range is a search of its own on Arranger.
Json many_ranges(int first) {
  Json request;
  for (int i = first; i < first + 200; ++i) {
    request["aggregations"]["age"]["ranges"].push_back({{"from", i}, {"to", i + 1}});
  }
  return request;
}

std::size_t searches_in_flight(const TestEngine& test, std::size_t node) {
  std::size_t searches = 0;
  for (const Sent& sent : test.host.pending) {
    if (sent.node != node) continue;
    for (auto at = sent.body.find("(filters:"); at != std::string::npos;
         at = sent.body.find("(filters:", at + 1)) {
      ++searches;
    }
  }
  return searches;
}

}  // namespace

TEST_CASE("All runs together keep within the bound on each node, until their deadline") {
  TestEngine test(arranger_network(2));
  const Outcome& first = test.start("query", many_ranges(0));
  const Outcome& second = test.start("query", many_ranges(500));
  for (std::size_t node = 0; node < 2; ++node) {
    CHECK(searches_in_flight(test, node) > CallQueue::most_searches / 2);
    CHECK(searches_in_flight(test, node) <= CallQueue::most_searches);
  }
  test.wait(30'000);
  CHECK(first.result["nodes"][0]["reason"] == "timeout");
  CHECK(second.result["nodes"][1]["reason"] == "timeout");
  CHECK(test.engine().calls() + test.host.pending.size() == 0);
}

TEST_CASE("A click goes ahead of a long run's calls") {
  TestEngine test(arranger_network(1));
  test.start("query", many_ranges(0));
  test.start("query", by_sex());
  const auto is_sent = [&] {
    return std::ranges::any_of(test.host.log,
                               [](const Sent& sent) { return has(sent.body, "sex{"); });
  };
  if (!is_sent()) test.reply(0, "", 503);
  CHECK(is_sent());
}

TEST_CASE("Aborted searches count for a while, as the node may still be running them") {
  TestEngine test(arranger_network(1));
  test.start("query", many_ranges(0));
  test.engine().cancel(1, test.now);
  test.start("query", many_ranges(500));
  CHECK(test.host.pending.empty());
  test.wait(500);
  CHECK(searches_in_flight(test, 0) > CallQueue::most_searches / 2);
}

TEST_CASE("A large run is planned over several turns, and loses no node") {
  Json options = arranger_network(50);
  Json names = Json::array();
  for (int i = 0; i < 100; ++i) names.push_back("f" + format_count(i));
  Json found = json_object("hits", json_object("total", 0));
  for (const std::string name : names) {
    for (std::size_t node = 0; node < 50; ++node)
      node_of(options, node)["fields"][name] = "keyword";
    found["aggregations"][name]["buckets"] = Json::array();
  }
  TestEngine test(options);
  const Outcome& outcome = test.start("query", json_object("aggregations", names));
  CHECK(test.host.pending.size() == 40);
  test.wait(0);
  CHECK(test.host.pending.size() == 50);
  test.serve([&](const Sent&) { return dump(json_object("data", json_object("file", found))); });
  CHECK(outcome.result["complete"] == true);
}

TEST_CASE("A run with no node to ask settles") {
  TestEngine test(json(R"({"network":[{"displayName":"a","kind":"opensearch",
      "url":"https://a.example","index":"i"}]})"));
  CHECK(test.start("sqon", json(R"({"filters":null})")).result["filters"] == Json::object());
  CHECK(test.host.log.empty());
}

}  // namespace crosstally::testing
