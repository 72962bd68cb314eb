// Learning from an Arranger node's refusals.
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

std::string refuse_date(const Sent& sent) {
  const std::string_view bound = has(sent.body, "T00") ? "2024-01-01T00:00:00.000Z" : "2024-01-01";
  return concat({R"({"errors":[{"message":"failed to parse date field [)", bound,
                 R"(] with format [yyyy-MM-dd]: [no]"}]})"});
}

Json seen_since_2024() {
  return json(R"({"filters":{"op":"gte","content":{"fieldName":"seen","value":"2024-01-01"}}})");
}

}  // namespace

TEST_CASE("A date format is learnt from one refusal, and kept") {
  Json options = arranger_network(1);
  options["cache"] = false;
  TestEngine test(options);
  for (const std::size_t requests : {2, 3}) {
    const Outcome& outcome = test.start("query", seen_since_2024());
    test.serve(
        [](const Sent& sent) { return has(sent.body, "T00") ? refuse_date(sent) : sex_reply(1); });
    CHECK(outcome.result["complete"] == true);
    CHECK(test.host.log.size() == requests);
  }
}

TEST_CASE("A node that refuses the format that it named is not asked again") {
  TestEngine test(arranger_network(1));
  const Outcome& outcome = test.start("query", seen_since_2024());
  test.serve(refuse_date);
  CHECK(outcome.result["nodes"][0]["reason"] == "rejected");
  CHECK(test.host.log.size() == 2);
}

// Elasticsearch notes the values that pass `ignore_above`. OpenSearch, which the tests run, does
// not.
TEST_CASE("Records whose values the index skipped are not counted as missing") {
  TestEngine test(arranger_network(1));
  const Outcome& outcome = test.start("query", by_sex());
  test.serve([](const Sent& sent) {
    Json reply = json(sex_reply(5, R"([{"key":"F","doc_count":3},
                                       {"key":"__missing__","doc_count":2}])"));
    for (const auto& [alias, total] :
         std::map<std::string, Count>{{"checkAll", 5}, {"checkFields", 4}, {"checkSkipped", 1}}) {
      if (has(sent.body, alias + ':')) reply["data"]["file"][alias]["total"] = total;
    }
    return dump(reply);
  });
  const Json& sex = outcome.result["aggregations"]["sex"];
  CHECK(sex["exact"] == false);
  CHECK_THAT(buckets_text(sex), ContainsSubstring("F:3") && !ContainsSubstring("__missing__:2"));
}

}  // namespace crosstally::testing
