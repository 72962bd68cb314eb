// Input at a limit is taken, and input past it refused. The limits on the size of replies take too
// long to reach under the sanitizers: tests/live reaches them in the optimised engine.
#include "crosstally/base/limits.hpp"
#include "crosstally/json/parse.hpp"
#include "crosstally/kinds/arranger/count_query.hpp"
#include "crosstally/kinds/replies.hpp"
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

std::string repeated(std::string_view item, std::size_t times) {
  std::string list = "[";
  for (std::size_t i = 0; i < times; ++i) list.append(item).append(i + 1 < times ? "," : "");
  return list + ']';
}

std::string nested_lists(std::size_t depth) {
  return std::string(depth, '[') + std::string(depth, ']');
}

void check_request_limit(std::size_t limit,
                         const std::function<std::string(std::size_t)>& request) {
  CAPTURE(limit);
  CHECK(request_error(json(request(limit))) == "accepted");
  CHECK_THAT(request_error(json(request(limit + 1))), ContainsSubstring(format_count(limit)));
}

constexpr std::string_view female = R"({"op":"in","content":{"fieldName":"sex","value":"F"}})";

}  // namespace

TEST_CASE("Filters are limited in depth, clauses and values") {
  check_request_limit(limits::filter_depth, [](std::size_t depth) {
    std::string sqon(female);
    while (--depth > 0) sqon = concat({R"({"op":"not","content":[)", sqon, "]}"});
    return concat({R"({"filters":)", sqon, "}"});
  });
  check_request_limit(limits::filter_clauses, [](std::size_t clauses) {
    return R"({"filters":{"op":"or","content":)" + repeated(female, clauses - 1) + "}}";
  });
  const std::string values = repeated("0", limits::filter_values + 1);
  CHECK_THAT(request_error(json(R"({"filters":{"op":"in","content":{"field":"sex","value":)" +
                                values + "}}}")),
             ContainsSubstring("65000 values"));
}

TEST_CASE("Aggregations, ranges and top are limited") {
  check_request_limit(limits::aggregations, [](std::size_t fields) {
    return R"({"aggregations":)" + repeated("\"sex\"", fields) + "}";
  });
  check_request_limit(limits::ranges, [](std::size_t ranges) {
    return R"({"aggregations":{"age":{"ranges":)" + repeated(R"({"to":1})", ranges) + "}}}";
  });
  check_request_limit(limits::top, [](std::size_t top) {
    return R"({"aggregations":{"sex":{"top":)" + format_count(top) + "}}}";
  });
}

TEST_CASE("Choices under a pivot cannot multiply without end") {
  Json options = arranger_network(1);
  node_of(options, 0)["fields"] = json(R"({"samples":"nested","samples.type":"keyword"})");
  const auto outcome = [&](std::size_t choices) {
    const std::string clauses = repeated(
        R"({"op":"in","content":{"fieldName":"samples.type","value":["a*","b"]}})", choices);
    return TestEngine(options).start(
        "query", json(R"({"filters":{"op":"and","pivot":"samples","content":)" + clauses + "}}"));
  };
  CHECK_FALSE(outcome(8).error);
  CHECK_THAT(outcome(60).error.value().message,
             ContainsSubstring(format_count(limits::same_child_alternatives)));
}

TEST_CASE("A pattern is limited in length") {
  for (const std::string_view start : {
           R"({"filters":{"op":"in","content":{"field":"sex","value":"*)",
           R"({"filters":{"op":"wildcard","content":{"fields":["sex"],"value":"*)",
           R"({"aggregations":{"sex":{"contains":"x)",
       }) {
    check_request_limit(limits::pattern_bytes, [&](std::size_t bytes) {
      return concat({start, std::string(bytes - 1, 'x'), "\"}}}"});
    });
  }
}

TEST_CASE("The copies of a filter are limited, among the nodes that are asked") {
  TestEngine test(arranger_network(400));
  Json request = json(concat({R"({"filters":{"op":"in","content":{"field":"sex","value":")",
                              std::string(200'000, 'x'), R"("}},"aggregations":{"age":{"ranges":)",
                              R"([{"to":1},{"to":2}]}}})"}));
  CHECK_THAT(test.start("query", request).error.value().message, ContainsSubstring("384 MiB"));
  CHECK(test.host.log.empty());
  request["nodesFilter"] = {"a"};
  CHECK_FALSE(test.start("query", request).error);
}

TEST_CASE("A long filter makes a short key, which still tells filters apart") {
  const auto key = [](std::string_view last) {
    const Strings values = {std::string(10'000, 'x'), std::string(last)};
    return probe_key({.scope = make_scope(leaf(Op::terms, "sex", values))});
  };
  CHECK(key("y").size() < 100);
  CHECK(key("y") == key("y"));
  CHECK(key("y") != key("z"));
}

TEST_CASE("Nodes are limited") {
  CHECK(config_error(arranger_network(limits::nodes)) == "accepted");
  CHECK_THAT(config_error(arranger_network(limits::nodes + 1)), ContainsSubstring("1000 nodes"));
}

TEST_CASE("A caller's document is limited in size and depth") {
  const auto error = [](const std::string& text) {
    auto parsed = parse_json(text, reason::invalid_request, "It");
    return parsed ? "accepted" : parsed.error().message;
  };
  CHECK(error(nested_lists(limits::json_depth)) == "accepted");
  CHECK_THAT(error(nested_lists(limits::json_depth + 1)), ContainsSubstring("200 levels"));
  CHECK_THAT(error(nested_lists(50'000)), ContainsSubstring("200 levels"));
  CHECK_THAT(error(std::string(limits::document_bytes + 1, ' ')), ContainsSubstring("16 MiB"));
}

TEST_CASE("A reply is limited in depth") {
  const auto code = [](const std::string& body) {
    auto document = Document::read(body, arranger::bucket_shape);
    return document ? "accepted" : document.error().code;
  };
  CHECK(code(nested_lists(limits::json_depth)) == "accepted");
  CHECK(code(nested_lists(limits::json_depth + 1)) == reason::too_large);
}

TEST_CASE("A long name above many values cannot multiply") {
  const auto is_read = [](std::size_t values) {
    const std::string body =
        concat({"{\"", std::string(1 << 16, 'x'), "\":", repeated("0", values), "}"});
    return static_cast<bool>(read_json({200, body}));
  };
  CHECK(is_read(4'095));
  CHECK_FALSE(is_read(4'096));
}

TEST_CASE("Introspection leaves out a field whose name has no end") {
  Json options = arranger_network(1);
  node_of(options, 0).erase("fields");
  TestEngine test(options);
  const Outcome& outcome = test.start("fields", Json::object());
  test.serve([](const Sent& /*sent*/) {
    return concat({R"({"data":{"__type":{"fields":[{"name":"sex","type":{"name":"Aggregations"}},)",
                   R"({"name":")", std::string(1'001, 'x'),
                   R"(","type":{"name":"Aggregations"}}]}}})"});
  });
  CHECK(outcome.result["fields"].size() == 1);
}

TEST_CASE("A histogram is limited, and no node is sent one past the limit") {
  const auto ask = [](std::size_t max) {
    TestEngine test(arranger_network(1));
    const Outcome& outcome =
        test.start("query", json(R"({"aggregations":{"age":{"histogram":{"interval":1}}}})"));
    test.reply(0, concat({R"({"data":{"file":{"hits":{"total":2},"s1":{"total":0},)",
                          R"("aggregations":{"age":{"stats":{"count":2,"min":1,"sum":1,"max":)",
                          format_count(max), "}}}}}}"}));
    CHECK(has(test.host.log.back().body, "histogram") == !outcome.error);
    return outcome.error ? outcome.error->message : "accepted";
  };
  CHECK(ask(limits::histogram_buckets) == "accepted");
  CHECK_THAT(ask(limits::histogram_buckets + 1), ContainsSubstring("Use 2 or wider"));
}

}  // namespace crosstally::testing
