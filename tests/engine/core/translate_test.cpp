#include "translate_fixture.hpp"

namespace crosstally::testing {
namespace {

constexpr std::string_view nested_samples = R"({"fields":{"sex":"keyword","s":"nested",
  "s.type":"keyword","s.tissue":"keyword","s.size":"integer","s.runs":"nested","s.runs.lane":"keyword"}})";

Json is_one_of(std::string_view field, Json value) {
  return sqon_clause("in", field, std::move(value));
}

}  // namespace

TEST_CASE("Outside a pivot, negation and absence are about all of a record's children") {
  TranslatedNode node(nested_samples);
  for (const char* op : {"not-in", "some-not-in"}) {
    CHECK(node.read(sqon_clause(op, "s.type", "RNA")) == "not(s.type:RNA)");
  }
  CHECK(node.read(is_one_of("s.size", "__missing__")) == "not(child:s(not(missing(s.size))))");
  CHECK(node.read(sqon_clause("not-in", "s.size", "__missing__")) ==
        "child:s(not(missing(s.size)))");
}

TEST_CASE("Under a pivot, one child meets the whole group") {
  TranslatedNode node(nested_samples);
  const Json dna = is_one_of("s.type", "DNA");
  const Json tumour = is_one_of("s.tissue", "T");
  const Json woman = is_one_of("sex", "F");
  const auto read = [&](std::vector<Json> content) {
    return node.read(sqon_group("and", std::move(content), "s"));
  };
  CHECK(read({dna, sqon_group("not", {tumour})}) == "child:s(s.type:DNA not(s.tissue:T))");
  CHECK(read({dna, sqon_clause("not-in", "s.tissue", "T")}) ==
        "child:s(s.type:DNA not(s.tissue:T))");
  CHECK(read({dna, sqon_clause("some-not-in", "s.tissue", "T")}) ==
        "and(not(s.tissue:T) s.type:DNA)");
  CHECK(read({dna, sqon_group("or", {tumour, woman})}) ==
        "or(child:s(s.type:DNA s.tissue:T) and(s.type:DNA sex:F))");
  CHECK(read({dna, is_one_of("s.size", "__missing__")}) == "child:s(s.type:DNA missing(s.size))");
  CHECK(node.read(sqon_group("not", {dna, tumour}, "s")) == "not(child:s(s.type:DNA s.tissue:T))");

  SECTION("a record without children has one empty child") {
    CHECK(read({sqon_clause("not-in", "s.type", "DNA")}) ==
          "or(child:s(not(s.type:DNA)) not(child:s(not(missing(s.type)))))");
  }
  SECTION("a pivot may stand inside another") {
    const Json lane = sqon_group(
        "and", {is_one_of("s.runs.lane", "a*"), is_one_of("s.runs.lane", "*b")}, "s.runs");
    CHECK(read({dna, lane}) == "child:s(s.type:DNA child:s.runs(s.runs.lane~a* s.runs.lane~*b))");
  }
}

TEST_CASE("A pivot finds the node's own list, whatever the network calls it") {
  TranslatedNode node(R"({"fields":{"sex":"keyword","s":"nested","s.a":"keyword","s.b":"keyword",
      "t":"nested","t.a":"keyword","t.b":"keyword"},
    "fieldMap":{"analyte":"s.a","tissue":"s.b","drugs.name":"t.a","drugs.dose":"t.b"}})");
  const auto read = [&](std::string_view pivot, const Strings& fields) {
    std::vector<Json> content;
    for (const std::string& field : fields) content.push_back(is_one_of(field, "x"));
    return node.read(sqon_group("and", content, pivot));
  };
  CHECK(read("samples", {"sex", "analyte", "tissue"}) == "and(sex:x child:s(s.a:x s.b:x))");
  CHECK(read("drugs", {"drugs.name", "drugs.dose", "tissue"}) == "and(s.b:x child:t(t.a:x t.b:x))");
  CHECK(read("s", {"analyte", "tissue", "drugs.name"}) == "and(t.a:x child:s(s.a:x s.b:x))");
  CHECK_THAT(read("samples", {"analyte", "drugs.name"}), ContainsSubstring("could be"));
  CHECK_THAT(read("drgus", {"drugs.name", "drugs.dose"}), ContainsSubstring("nested parent"));
}

TEST_CASE("A node without nesting holds a pivot only if each field has one value") {
  const Json pivot = sqon_group("and", {is_one_of("sex", "F"), is_one_of("age", 3)}, "donors");
  CHECK_THAT(TranslatedNode("{}").read(pivot), ContainsSubstring("not a nested field"));
  CHECK(TranslatedNode(R"({"singleValued":["sex","age"]})").read(pivot) == "and(sex:F age:3)");
}

TEST_CASE("A node lacks a field that it splits into words") {
  for (const char* map : {"{}", R"({"status":{"Withdrawn":"Out"}})"}) {
    TranslatedNode node(concat({R"({"fields":{"status":"text"},"valueMap":)", map, "}"}));
    for (const char* value : {"Withdrawn", "Out", "With*", "__missing__"}) {
      CHECK(node.read(is_one_of("status", value)) == "nothing");
      CHECK(node.lacking == Strings{"status"});
    }
  }
}

TEST_CASE("A fixed filter that the node cannot judge is refused") {
  const auto fixed = [](std::string_view field, const Json& value) {
    return TranslatedNode(concat({R"({"fields":{"status":"text","code":"integer"},"filter":)",
                                  dump(sqon_clause("not-in", field, value)), "}"}))
        .fixed();
  };
  CHECK(fixed("code", 9) == "not(code:9)");
  CHECK_THAT(fixed("status", "Withdrawn"), ContainsSubstring("splits into words"));
  CHECK_THAT(fixed("code", "9*"), ContainsSubstring("does not allow"));
  CHECK_THAT(fixed("state", "x"), ContainsSubstring("not one of its fields"));
}

TEST_CASE("A numeric bound is never compared as text") {
  TranslatedNode node(R"({"fields":{"age":"keyword"}})");
  CHECK_THAT(node.read(sqon_clause("gte", "age", 30)), ContainsSubstring("as numbers"));
  Json quoted = sqon_clause("gte", "age", "30");
  CHECK_THAT(node.read(quoted), ContainsSubstring("as numbers"));
  quoted["content"]["literal"] = true;
  CHECK(node.read(quoted) == "age[30,)");
  CHECK(node.read(sqon_clause("lt", "age", "C50")) == "age(,C50)");
}

TEST_CASE("Bounds and values are fitted to what the node stores") {
  TranslatedNode node(R"({"fields":{"n":"byte","x":"double","on":"boolean","day":"date"}})");
  CHECK(node.read(sqon_clause("gt", "n", 2.5)) == "n[3,)");
  CHECK(node.read(sqon_clause("gt", "n", 127)) == "nothing");
  CHECK(node.read(sqon_clause("lt", "n", 1e9)) == "n(,127]");
  CHECK(node.read(sqon_clause("gt", "x", 2.5)) == "x(2.5,)");
  CHECK(node.read(is_one_of("n", json(R"(["old",1.5,300,7])"))) == "n:7");
  CHECK(node.read(is_one_of("on", json(R"(["1",true])"))) == "on:true");
  CHECK(node.read(is_one_of("day", "1970-01-02")) == "day[86400000,172799999]");
}

}  // namespace crosstally::testing
