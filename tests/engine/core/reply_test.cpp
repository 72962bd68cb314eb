#include "crosstally/kinds/arranger/count_query.hpp"
#include "crosstally/kinds/replies.hpp"
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

std::string read_list(std::string_view list) {
  const std::string body = concat({R"({"buckets":)", list, "}"});
  auto document = Document::read(body, arranger::bucket_shape);
  if (!document) return document.error().message;
  const auto buckets = document->take_buckets(document->root()["buckets"]);
  if (!buckets) return "malformed";
  Strings parts;
  for (const Bucket bucket : *buckets) {
    parts.push_back(concat({bucket.key, ":", format_count(bucket.count)}));
  }
  return join(parts, " ");
}

}  // namespace

TEST_CASE("Any path into a reply can be followed") {
  auto document = Document::read(
      "\xEF\xBB\xBF"
      R"({"a":[{"b":[1]},"x\ny"],"n":-1.5,"z":null})");
  REQUIRE(document);
  const Value root = document->root();
  CHECK(root["a"].first()["b"].first().count() == 1);
  CHECK((*++root["a"].begin()).text() == "x\ny");
  CHECK(root["n"].number() == -1.5);
  CHECK_FALSE(root["n"].count());
  CHECK_FALSE(root["z"]);
  CHECK_FALSE(root["n"]["absent"].first()["too"]);
}

TEST_CASE("Buckets are read whatever their members' order and escapes") {
  CHECK(read_list(R"([{"doc_count":2,"key":"\u00e9\ud83e\uddec"},{"key":"","doc_count":1e1}])") ==
        "é🧬:2 :10");
  CHECK(read_list(R"([{"key_as_string":"true","key":"1","doc_count":3},
                      {"key":"1","key_as_string":null,"doc_count":4}])") == "true:3 1:4");
  CHECK(read_list(R"([{"key":"a","more":{"key":"b","doc_count":[9]},"doc_count":1}])") == "a:1");
  CHECK(read_list(R"([{"key":"a","doc_count":9007199254740991}])") == "a:9007199254740991");
}

TEST_CASE("A masked count is no count") {
  CHECK(read_list(R"([{"key":"a","doc_count":-1},{"key":"b","doc_count":"<5"}])") == "a:0 b:0");
}

TEST_CASE("One bad bucket spoils its list") {
  for (const char* bad : {R"({"key":"b"})", R"({"doc_count":1})", R"({"key":"b","doc_count":null})",
                          R"({"key":null,"doc_count":1})", R"({"key":"b","doc_count":"1"})",
                          R"({"key":"b","doc_count":-2})", R"({"key":"b","doc_count":"<few"})",
                          R"({"key":"b","doc_count":1.5})", R"({"key":["b"],"doc_count":1})",
                          R"({"key":"b","doc_count":9007199254740993})", "null", "7", "[]",
                          R"([{"key":"b","doc_count":1}])"}) {
    CAPTURE(bad);
    CHECK(read_list(concat({R"([{"key":"a","doc_count":1},)", bad, "]"})) == "malformed");
  }
}

TEST_CASE("A reply cut at any byte is refused") {
  const std::string whole = sex_reply(3, R"([{"key":"F\u00e9","doc_count":3}])");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const std::vector<char> cut(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(size));
    CHECK_FALSE(Document::read({cut.data(), size}, arranger::bucket_shape));
  }
  CHECK_FALSE(Document::read(whole + "{}"));
  CHECK_FALSE(Document::read("\"\xFF\""));
}

TEST_CASE("No damage to a reply breaks the engine or leaves a query pending") {
  std::mt19937 random(2);
  constexpr std::string_view noise = "{}[]\",:0-e\\n";
  Json options = arranger_network(1);
  options["cache"] = false;
  TestEngine test(options);
  for (int round = 0; round < 400; ++round) {
    std::string body = sex_reply(3, R"([{"key":"F","doc_count":2},{"key":"M","doc_count":1}])");
    body.replace(random() % body.size(), random() % 4, 1, noise[random() % noise.size()]);
    const Outcome& outcome = test.start("query", by_sex());
    test.serve([&](const Sent&) { return body; });
    REQUIRE(outcome.is_settled());
    if (outcome.result["complete"] == true) CHECK(Json::accept(body));
    test.wait(1'000);
  }
}

TEST_CASE("A list of the wrong shape costs the node only that list") {
  TestEngine test(arranger_network(1));
  const Json& result = test.start("query", by_sex()).result;
  test.serve([](const Sent&) { return sex_reply(5, "null"); });
  CHECK(result["total"] == 5);
  CHECK(result["aggregations"]["sex"]["exact"] == false);
  CHECK_THAT(result["nodes"][0]["errors"], ContainsSubstring("buckets of \"sex\""));
}

TEST_CASE("A failed node adds nothing, even if half its reply parsed") {
  struct Case {
    std::string body;
    std::string_view reason;
    std::string says;
  };
  const std::string good = sex_reply(5, R"([{"key":"F","doc_count":5}])");
  for (const Case& each : std::vector<Case>{
           {R"({"errors":[{"message":"boom"}],)" + good.substr(1), "rejected", "boom"},
           {good.substr(0, good.size() - 1), "invalid_reply", "cut off"},
           {"<html>", "invalid_reply", "HTML"},
           {"", "invalid_reply", "empty"},
           {"[]", "invalid_reply", "hits.total"},
           {R"({"errors":[{"extensions":{"code":"FORBIDDEN"}}]})", "forbidden", "insufficient"}}) {
    CAPTURE(each.body);
    TestEngine test(arranger_network(2));
    const Json& result = test.start("query", by_sex()).result;
    test.serve([&](const Sent& sent) { return sent.node == 0 ? each.body : good; });
    CHECK(result["total"] == 5);
    CHECK(result["complete"] == false);
    CHECK(buckets_text(result["aggregations"]["sex"]) == "F:5");
    CHECK(result["aggregations"]["sex"]["exact"] == false);
    CHECK(result["nodes"][0]["status"] == "ERROR");
    CHECK(result["nodes"][0]["hits"] == 0);
    CHECK(result["nodes"][0]["reason"] == each.reason);
    CHECK_THAT(result["nodes"][0]["errors"], ContainsSubstring(each.says));
  }
}

TEST_CASE("An object's members are found in any order") {
  auto document = Document::read(R"({"a":1,"b":{"c":0},"c":3})");
  Members members(document->root());
  std::string found;
  for (const char* name : {"c", "a", "z", "c", "c", "a"})
    found += members[name] ? members[name].text() : "-";
  CHECK(found == "31-331");
}

TEST_CASE("A widened float reads as it was written") {
  const Field field{.storage = Storage::float32};
  for (const double written :
       {0.0, 0.1, -0.1, 1.0, 9.999999, 1234.567, 16777216.0, 3.4e38, 1.5e-30}) {
    CHECK(as_written(static_cast<float>(written), field) == written);
  }
}

}  // namespace crosstally::testing
