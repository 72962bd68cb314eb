// What a browser does to credentials on their way to a node.
#include "helpers.hpp"

namespace crosstally::testing {

TEST_CASE("Counts are not exact where the browser keeps a node's cookies from another site") {
  const auto is_exact = [](std::string_view page, std::string_view node, bool withholds = true) {
    Json options = arranger_network(1);
    options["host"] = {{"origin", page}, {"withholdsCookies", withholds}};
    node_of(options, 0).update({{"graphqlUrl", node}, {"credentials", "include"}});
    TestEngine test(options);
    const Outcome& outcome = test.start("query", Json::object());
    test.serve([](const Sent&) { return sex_reply(1); });
    CHECK(outcome.result["total"] == 1);
    return outcome.result["exact"] == true;
  };
  CHECK(is_exact("https://portal.one.example", "https://data.one.example:8443/graphql"));
  CHECK(is_exact("https://one.example", "https://data.one.example/graphql"));
  CHECK(is_exact("https://www.one.ac.uk", "https://data.one.ac.uk/graphql"));
  CHECK(is_exact("https://one.example", "https://two.example/graphql", false));
  CHECK_FALSE(is_exact("https://portal.one.example", "https://portal.two.example/graphql"));
  CHECK_FALSE(is_exact("https://www.one.ac.uk", "https://www.two.ac.uk/graphql"));
}

TEST_CASE("A request with a token goes by fetch, which alone can refuse a redirect") {
  Json options = arranger_network(1);
  options.merge_patch(json(R"({"network":{"remoteRequests":{"headers":["Authorization"]}},
      "host":{"hasHeaders":true,"hasXhr":true,"origin":"https://page.example"}})"));
  TestEngine test(options);
  for (const Json& headers : {Json::object(), json_object("Authorization", "Bearer abc")}) {
    test.start("query", Json::object());
    test.give_headers(headers);
    CHECK(test.host.log.back().channel == (headers.empty() ? Channel::xhr : Channel::fetch));
  }
}

}  // namespace crosstally::testing
