#include "crosstally/live/answer_cache.hpp"
#include "helpers.hpp"

namespace crosstally::testing {

TEST_CASE("The cache keeps within its bytes by dropping the least recently used") {
  const auto slot = std::make_shared<Slot>();
  AnswerCache sizing(SIZE_MAX, never);
  sizing.store(1, ProbeKey("a"), slot, 0);
  AnswerCache cache(2 * sizing.bytes(), never);
  cache.store(1, ProbeKey("a"), slot, 0);
  cache.store(1, ProbeKey("b"), slot, 0);
  cache.store(1, ProbeKey("b"), slot, 0);
  CHECK(cache.find(1, ProbeKey("a"), 0));
  cache.store(1, ProbeKey("c"), slot, 0);
  cache.store(1, ProbeKey(std::string(2 * sizing.bytes(), 'x')), slot, 0);
  CHECK(cache.bytes() == 2 * sizing.bytes());
  CHECK((cache.find(1, ProbeKey("a"), 0) && !cache.find(1, ProbeKey("b"), 0) &&
         cache.find(1, ProbeKey("c"), 0)));
}

TEST_CASE("Use does not keep a cached answer young, and a session drops only its own") {
  AnswerCache cache(SIZE_MAX, 100);
  for (const char* key : {"a", "b"}) cache.store(1, ProbeKey(key), std::make_shared<Slot>(), 0);
  cache.store(10, ProbeKey("a"), std::make_shared<Slot>(), 0);
  cache.forget(1);
  CHECK_FALSE((cache.find(1, ProbeKey("a"), 0) || cache.find(1, ProbeKey("b"), 0)));
  CHECK(cache.find(10, ProbeKey("a"), 99));
  CHECK_FALSE(cache.find(10, ProbeKey("a"), 100));
  CHECK(cache.bytes() == 0);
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
  CHECK(test.request_to(0).channel == Channel::uncached);
  test.reply(
      0,
      R"({"indices":["i"],"fields":{"sex":{"keyword":{"type":"keyword","searchable":true,"aggregatable":true}}}})");
  CHECK(test.request_to(0).channel == Channel::own);
}

}  // namespace crosstally::testing
