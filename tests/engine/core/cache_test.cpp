#include "crosstally/live/round_cache.hpp"
#include "helpers.hpp"

namespace crosstally::testing {

namespace {

// Rounds of one question each, named by its key.
struct CacheOfRounds {
  RoundCache cache;
  std::uint64_t rounds = 0;

  void store(std::uint32_t session, const std::string& key) {
    const auto round = std::make_shared<Round>(Round{.number = ++rounds});
    round->results[key] = std::make_shared<QuestionResult>();
    cache.store(session, round, 0);
  }

  bool holds(std::uint32_t session, std::string_view key, double now = 0) {
    Question question{.key = key};
    return cache.find(session, {&question}, 0, now) != nullptr;
  }
};

}  // namespace

TEST_CASE("The cache keeps within its bytes by dropping the least recently used") {
  CacheOfRounds sizing{{SIZE_MAX, never}};
  sizing.store(1, "a");
  const std::size_t room = 2 * sizing.cache.bytes();
  CacheOfRounds test{{room, never}};
  for (const char* key : {"a", "b", "b"}) test.store(1, key);
  CHECK(test.holds(1, "a"));
  test.store(1, "c");
  test.store(1, std::string(room, 'x'));
  CHECK(test.cache.bytes() == room);
  CHECK((test.holds(1, "a") && !test.holds(1, "b") && test.holds(1, "c")));
}

TEST_CASE("Use does not keep a cached answer young, and a session drops only its own") {
  CacheOfRounds test{{SIZE_MAX, 100}};
  for (const char* key : {"a", "b"}) test.store(1, key);
  test.store(10, "a");
  test.cache.forget(1);
  CHECK_FALSE((test.holds(1, "a") || test.holds(1, "b")));
  CHECK(test.holds(10, "a", 99));
  CHECK_FALSE(test.holds(10, "a", 100));
  CHECK(test.cache.bytes() == 0);
}

TEST_CASE("An answer is cached for five minutes, under the canonical filter") {
  TestEngine test(arranger_network(1));
  const auto requests_after = [&](std::string_view sqon) {
    test.start("query", json_object("filters", json(sqon)));
    test.serve([](const Sent&) { return sex_reply(1); });
    return test.host.log.size();
  };
  const std::string_view first = R"({"op":"and","content":[
      {"op":"in","content":{"fieldName":"sex","value":["F","M"]}},
      {"op":"gt","content":{"fieldName":"age","value":1}}]})";
  CHECK(requests_after(first) == 1);
  test.wait(299'999);
  CHECK(requests_after(R"({"op":"and","content":[
      {"op":"and","content":[{"op":">=","content":{"fieldName":"age","value":2}}]},
      {"op":"=","content":{"field":"sex","value":["M","F","M"]}}]})") == 1);
  CHECK(requests_after(replace_all(first, "gt", "lt")) == 2);
  test.wait(1);
  CHECK(requests_after(first) == 3);
}

TEST_CASE("A shared request lasts until the last query that waits for it is cancelled") {
  TestEngine test(arranger_network(1));
  test.start("query", by_sex());
  test.start("query", by_sex());
  CHECK(test.host.log.size() == 1);
  test.engine().cancel(1, test.now);
  CHECK(test.host.aborted == 0);
  test.engine().cancel(2, test.now);
  CHECK(test.host.aborted == 1);
  CHECK(test.host.timer == never);
}

TEST_CASE("A reply that was asked for before the cache was cleared is not kept") {
  TestEngine test(arranger_network(1));
  test.start("query", by_sex());
  test.engine().forget(0);
  test.reply(0, sex_reply(1));
  CHECK(test.engine().cache_bytes() == 0);
}

TEST_CASE("A request without a body goes by fetch, which can keep it out of the HTTP cache") {
  TestEngine test(json(R"({"host":{"hasXhr":true,"origin":"https://page.example"},
      "network":[{"displayName":"a","kind":"opensearch","url":"https://a.example","index":"i"}]})"));
  test.start("query", Json::object());
  CHECK(test.request_to(0).channel == Channel::fetch);
  test.reply(
      0,
      R"({"indices":["i"],"fields":{"sex":{"keyword":{"type":"keyword","searchable":true,"aggregatable":true}}}})");
  CHECK(test.request_to(0).channel == Channel::fetch);
  test.reply(0, "{}");
  CHECK(test.request_to(0).channel == Channel::xhr);
}

}  // namespace crosstally::testing
