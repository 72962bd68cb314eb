// Deadlines, retries, back-off and snapshots, on the fake clock.
#include <set>

#include "helpers.hpp"

namespace crosstally::testing {

TEST_CASE("A node has 30 s by default, or a deadline of its own") {
  Json options = arranger_network(2);
  node_of(options, 0)["timeoutMs"] = 500;
  TestEngine test(options);
  const Outcome& outcome = test.start("query", by_sex());
  test.wait(500);
  CHECK(test.host.aborted == 1);
  test.wait(29'499);
  CHECK_FALSE(outcome.is_settled());
  test.wait(1);
  CHECK(outcome.result["nodes"][1]["reason"] == "timeout");
  CHECK(test.host.pending.empty());
}

TEST_CASE("Retries wait longer each time, and not all alike") {
  std::set<double> first_pauses;
  for (int seed = 1; seed <= 5; ++seed) {
    Json options = arranger_network(1);
    options["host"]["seed"] = seed;
    options["retries"] = 4;
    TestEngine test(options);
    const Outcome& outcome = test.start("query", by_sex());
    for (const double usual : {100, 200, 400, 800}) {
      test.reply(0, "", 503);
      const double pause = test.host.timer - test.now;
      CHECK((pause >= usual / 2 && pause < usual * 1.5));
      if (usual == 100) first_pauses.insert(pause);
      test.wait(pause + 1);
    }
    test.reply(0, "", 503);
    CHECK(outcome.result["nodes"][0]["reason"] == "http");
  }
  CHECK(first_pauses.size() > 1);
}

TEST_CASE("Retry-After is waited out inside the deadline, and honoured past it") {
  TestEngine test(arranger_network(1));
  const auto refuse = [&](double ms) {
    test.deliver(test.request_to(0).ticket, {.reply = {429, ""}, .retry_after_ms = ms});
  };
  const Outcome& first = test.start("query", by_sex());
  refuse(5'000);
  test.wait(5'000);
  CHECK(test.host.pending.empty());
  test.wait(150);
  refuse(40'000);
  CHECK(first.result["nodes"][0]["status"] == "ERROR");
  test.wait(39'000);
  CHECK(test.start("query", by_sex()).result["nodes"][0]["reason"] == "backed_off");
  test.wait(1'000);
  CHECK_FALSE(test.start("query", by_sex()).is_settled());
}

TEST_CASE("A node that keeps failing is left alone for longer each time, and rejoins") {
  Json options = arranger_network(1);
  options["retries"] = 0;
  options["cache"] = false;
  TestEngine test(options);
  const auto status_given = [&](int http) {
    const Outcome& outcome = test.start("query", by_sex());
    if (!outcome.is_settled()) test.reply(0, sex_reply(0), http);
    CHECK(outcome.result["complete"] == (outcome.result["nodes"][0]["status"] == "OK"));
    return outcome.result["nodes"][0]["status"].get<std::string>();
  };
  // A refusal of this user or this query says nothing of the node's health.
  for (int i = 0; i < 10; ++i) CHECK(status_given(403) == "ERROR");
  for (int i = 0; i < 4; ++i) CHECK(status_given(503) == "ERROR");
  for (const double pause : {2'000, 4'000, 8'000, 16'000, 32'000, 60'000, 60'000}) {
    CHECK(status_given(503) == "ERROR");
    test.wait(pause - 1);
    CHECK(status_given(200) == "SKIPPED");
    test.wait(1);
  }
  CHECK(status_given(200) == "OK");
  CHECK(status_given(503) == "ERROR");
  CHECK(status_given(200) == "OK");
}

TEST_CASE("The first snapshot comes at once, and a hundred nodes cost only a few") {
  TestEngine test(arranger_network(100));
  const Outcome& outcome = test.start("query", by_sex(), json_object("updates", true));
  for (std::size_t node = 0; node < 100; ++node) {
    test.reply(node, sex_reply(1, R"([{"key":"F","doc_count":1}])"));
    test.wait(0);
    CHECK_FALSE(outcome.snapshots.empty());
    test.wait(2);
  }
  CHECK(outcome.snapshots.size() <= 5);
  for (const Json& snapshot : outcome.snapshots) {
    const auto pending =
        std::count_if(snapshot["nodes"].begin(), snapshot["nodes"].end(),
                      [](const Json& node) { return node["status"] == "PENDING"; });
    CHECK(snapshot["total"] == 100 - pending);
    CHECK(buckets_text(snapshot["aggregations"]["sex"]) == "F:" + dump(snapshot["total"]));
    CHECK(snapshot["complete"] == false);
  }
  CHECK(outcome.result["total"] == 100);
}

TEST_CASE("One node's bad headers reject the query, whatever the other nodes' are") {
  Json options = arranger_network(2);
  options.merge_patch(json(R"({"network":{"remoteRequests":{"headers":["Authorization"]}},
                               "host":{"hasHeaders":true}})"));
  TestEngine test(options);
  const Outcome& outcome = test.start("query", by_sex());
  test.give_headers(json_object("Authorization", "Bearer abc\n"));
  CHECK(outcome.error.value().code == reason::invalid_headers);
  CHECK(test.host.log.empty());
}

TEST_CASE("Random faults and cancellations leave nothing pending") {
  std::mt19937 random(7);
  Json options = arranger_network(3);
  options["cache"] = json_object("maxAgeMs", 500);
  options["timeoutMs"] = 2'000;
  TestEngine test(options);
  const std::string good = sex_reply(2, R"([{"key":"F","doc_count":2}])");
  const std::vector<Incoming> events = {{.reply = {200, good}},     {.reply = {200, good}},
                                        {.reply = {503, ""}},       {.reply = {200, "{"}},
                                        {.fault = Fault::no_reply}, {.fault = Fault::cut}};
  std::set<RunId> cancelled;
  for (int step = 0; step < 2'000; ++step) {
    const auto choice = random() % 8;
    if (choice == 0) test.start("query", by_sex(), json_object("updates", random() % 2 == 0));
    if (choice == 1) test.wait(static_cast<double>(random() % 900));
    if (choice == 2) test.engine().cancel(*cancelled.insert(test.last_run()).first, test.now);
    if (choice < 3 || test.host.pending.empty()) continue;
    const Ticket ticket = test.host.pending[random() % test.host.pending.size()].ticket;
    test.deliver(ticket, events[random() % events.size()]);
  }
  test.wait(2'000);
  CHECK(test.engine().runs() + test.engine().calls() + test.host.pending.size() == 0);
  for (const auto& [run, outcome] : test.host.outcomes) {
    if (cancelled.contains(run)) continue;
    REQUIRE(outcome.result.contains("total"));
    CHECK((outcome.result["total"] == 6) == outcome.result["exact"].get<bool>());
    const bool is_whole = buckets_text(outcome.result["aggregations"]["sex"]) == "F:6";
    CHECK(is_whole == outcome.result["complete"].get<bool>());
  }
}

}  // namespace crosstally::testing
