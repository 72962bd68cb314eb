// What the engine does for a kind: discovery by two requests, lists in parts, and overlap.
#include <catch2/generators/catch_generators.hpp>

#include "crosstally/kinds/replies.hpp"
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

// Its replies are plain text: a field's name, a count, or the one value of a part of a list.
class PlainKind final : public NodeKind {
 public:
  explicit PlainKind(Holding holding) : holding_(std::move(holding)) {}

  Capabilities capabilities() const override { return {}; }
  std::string source() const override { return {}; }
  std::vector<Holding> holdings(const Schema& /*schema*/) const override { return {holding_}; }

  Call discover(int /*route*/) const override { return {.url = "fields"}; }
  std::string detail_url(int /*route*/) const override { return "detail"; }

  Decoded<Schema> read_schema(int /*route*/, const Reply& reply) const override {
    Schema schema;
    schema.declare(reply.body, "keyword");
    return schema;
  }

  MaybeFailure read_detail(int /*route*/, const Reply& reply, Schema& schema) const override {
    if (reply.status > 200) return http_failure(reply, "");
    schema.declare(reply.status == 0 ? "unread" : reply.body, "keyword");
    return {};
  }

  Result<std::vector<Call>> encode(std::span<const Probe> probes,
                                   const Schema& /*schema*/) const override {
    std::vector<Call> calls;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (probes[i].field == "detail") return Problem{reason::unsupported, "It has no list."};
      for (const std::string& url : probes[i].field.empty() ? Strings{"3"} : Strings{"x", "y"}) {
        calls.push_back({.url = url, .probes = {i}});
      }
    }
    return calls;
  }

  Decoded<std::vector<Answer>> decode(std::span<const Probe> probes, const Schema& /*schema*/,
                                      const Reply& reply) const override {
    if (!reply.is_success()) return http_failure(reply, "");
    std::vector<Answer> answers(1);
    answers[0].count = reply.body == "3" ? 3 : reply.body == "x" ? 1 : 0;
    if (!probes[0].field.empty()) answers[0].buckets.add(reply.body, 1);
    return answers;
  }

 private:
  Holding holding_;
};

TestEngine plain_nodes(const std::vector<Holding>& holdings) {
  return TestEngine(arranger_network(holdings.size()), [&](Config& config) {
    for (std::size_t i = 0; i < holdings.size(); ++i) {
      config.nodes[i].kind = std::make_unique<PlainKind>(holdings[i]);
      config.nodes[i].declared = nullptr;
    }
  });
}

std::string echo_url(const Sent& sent) { return sent.url; }

}  // namespace

TEST_CASE("Discovery waits for both its replies in either order, and retries both") {
  TestEngine test = plain_nodes({{}});
  const Outcome& outcome = test.start("fields", Json::object());
  const bool is_detail_first = GENERATE(true, false);
  const auto reply_with = [&](const Incoming& detail) {
    REQUIRE(test.host.pending.size() == 2);
    const Ticket detail_ticket = test.host.pending[1].ticket;
    if (!is_detail_first) test.reply(0, std::string("fields"));
    test.deliver(detail_ticket, detail);
    if (is_detail_first) test.reply(0, "fields");
  };
  reply_with({.reply = {503, ""}});
  test.wait(150);
  const bool is_read = GENERATE(true, false);
  reply_with(is_read ? Incoming{.reply = {200, "more"}} : Incoming{.fault = Fault::no_reply});
  CHECK(outcome.result["fields"][0]["name"] == "fields");
  CHECK(outcome.result["fields"][1]["name"] == (is_read ? "more" : "unread"));
}

TEST_CASE("The parts of a list are joined in any order, and fail together") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    const bool loses_part = seed % 2 == 1;
    TestEngine test = plain_nodes({{}});
    const Outcome& outcome = test.start("query", json(R"({"aggregations":["fields"]})"));
    while (!test.host.pending.empty()) {
      const Sent sent = test.host.pending[random() % test.host.pending.size()];
      test.deliver(sent.ticket, {.reply = {loses_part && sent.url == "y" ? 500 : 200, sent.url}});
    }
    const Json& facet = outcome.result["aggregations"]["fields"];
    CHECK(outcome.result["total"] == 3);
    CHECK(facet["exact"] == !loses_part);
    CHECK(buckets_text(facet) == (loses_part ? "" : "x:1 y:1 __missing__:1"));
  }
}

TEST_CASE("A list that the kind cannot express costs the node no other") {
  TestEngine test = plain_nodes({{}});
  const Outcome& outcome = test.start("query", json(R"({"aggregations":["detail","fields"]})"));
  test.serve(echo_url);
  CHECK(outcome.result["aggregations"]["detail"]["exact"] == false);
  CHECK(outcome.result["aggregations"]["fields"]["exact"] == true);
}

TEST_CASE("A call to two nodes that hold the same records is refused") {
  const auto error = [](const Holding& one, const Holding& other, std::string_view request = "{}") {
    TestEngine test = plain_nodes({one, other});
    const Outcome& outcome = test.start("query", json(request));
    test.serve(echo_url);
    return outcome.error ? outcome.error->message : "accepted";
  };
  CHECK_THAT(error({"i"}, {"i"}), ContainsSubstring(R"("a" and "b" both serve "i")"));
  CHECK(error({"i", "lung"}, {"i"}) != "accepted");
  CHECK(error({"i", "lung"}, {"i", "skin"}) == "accepted");
  CHECK(error({"i"}, {"j"}) == "accepted");
  CHECK(error({"i"}, {"i"}, R"({"nodesFilter":["a"]})") == "accepted");
}

}  // namespace crosstally::testing
