// What the OpenSearch, Couchbase and AppSearch kinds send for a node's filter.
#include "crosstally/kinds/couchbase/protocol.hpp"
#include "crosstally/kinds/opensearch/discovery.hpp"
#include "crosstally/kinds/opensearch/query.hpp"
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

using opensearch::Reading;

Schema schema_of(const Json& types) {
  Schema schema;
  for (const auto& [name, type] : types.items()) schema.declare(name, type.get<std::string>());
  return schema;
}

Schema plain_schema() {
  return schema_of(json(R"({"k":"keyword","b":"boolean","n":"double","d":"date","t":"text",
                            "s":"nested","s.k":"keyword"})"));
}

Filter between(std::string_view field, Bound lower, Bound upper) {
  return {.op = Op::range,
          .field = std::string(field),
          .lower = std::move(lower),
          .upper = std::move(upper)};
}

Filter instants(double first, double last) {
  return between("d", number_bound(first, true), number_bound(last, true));
}

Json query_dsl(const Filter& filter, const Schema& schema = plain_schema(),
               Reading reading = Reading::surely) {
  auto query = opensearch::write_query(filter, schema, reading);
  return query ? *query : Json(query.error().code);
}

Json fts_query(const Filter& filter) {
  auto query = couchbase::write_query(filter, plain_schema());
  return query ? *query : Json(query.error().code);
}

// The clauses that an AppSearch node with these settings is sent.
Json appsearch_clauses(const Filter& filter, Json node = Json::object()) {
  node.update(json(R"({"displayName":"a","kind":"appsearch","url":"https://a.example","index":"i",
                       "fields":{"k":"keyword"}})"));
  auto config = read_config(dump(json_object("network", Json::array({node}))), parse_test_url);
  REQUIRE(config);
  const std::array probes = {Probe{.scope = make_scope(filter)}};
  auto calls = config->nodes[0].kind->encode(probes, plain_schema());
  return calls ? json((*calls)[0].body)["variables"]["filter"]["clauses"]
               : Json(calls.error().code);
}

// The schema of one index, from its `_field_caps` and its mapping's properties.
Schema discovered(std::string_view fields, std::string_view properties) {
  const std::string caps = concat({R"({"indices":["i"],"fields":)", fields, "}"});
  const std::string definitions =
      concat({R"({"i":{"settings":{"index":{}},"mappings":{"properties":)", properties, "}}}"});
  Schema schema = opensearch::read_field_caps(Document::read(caps)->root(), "i");
  opensearch::read_definitions(Document::read(definitions)->root(), "i", schema);
  opensearch::join_twins(schema);
  return schema;
}

constexpr std::string_view text_with_twin = R"({"t":{"text":{"searchable":true}},
    "t.raw":{"keyword":{"searchable":true,"aggregatable":true}}})";

}  // namespace

TEST_CASE("OpenSearch gets each kind of clause") {
  CHECK(query_dsl(everything()) == json(R"({"match_all":{}})"));
  CHECK(query_dsl(leaf(Op::terms, "k", {"a", "\""})) == json(R"({"terms":{"k":["a","\""]}})"));
  CHECK(query_dsl(leaf(Op::glob, "k", {"a*"})) ==
        json(R"({"wildcard":{"k":{"value":"a*","case_insensitive":true}}})"));
  CHECK(query_dsl(leaf(Op::missing, "k")) ==
        json(R"({"bool":{"must_not":{"exists":{"field":"k"}}}})"));
  CHECK(query_dsl(between("n", number_bound(1, false), number_bound(2.5, true))) ==
        json(R"({"range":{"n":{"gt":1,"lte":2.5}}})"));
  CHECK(query_dsl(instants(0, 999)) == json(R"({"range":{"d":{"format":"strict_date_optional_time",
      "gte":"1970-01-01T00:00:00.000Z","lt":"1970-01-01T00:00:01.000Z"}}})"));
  CHECK(query_dsl(leaf(Op::stored_set, "k", {"set"})) == reason::unsupported);
}

TEST_CASE("OpenSearch negates a nested clause for the record, or for one child") {
  const Filter rna = leaf(Op::terms, "s.k", {"RNA"});
  CHECK(query_dsl(negate(rna)) == json(R"({"bool":{"must_not":[{"nested":{"path":"s",
      "ignore_unmapped":true,"query":{"terms":{"s.k":["RNA"]}}}}]}})"));
  CHECK(query_dsl({.op = Op::same_child, .field = "s", .children = {negate(rna)}}) ==
        json(R"({"nested":{"path":"s","ignore_unmapped":true,"query":{"bool":{"filter":[
            {"bool":{"must_not":[{"terms":{"s.k":["RNA"]}}]}}]}}}})"));
}

TEST_CASE("OpenSearch judges whole values by the twin, and looks for text in the words") {
  const Schema schema = discovered(text_with_twin, "{}");
  const Filter value = leaf(Op::terms, "t", {"A b"});
  CHECK(query_dsl(value, schema) == json(R"({"terms":{"t.raw":["A b"]}})"));
  CHECK(query_dsl(text_leaf("t", {Match::word, "b"}), schema)["match"].contains("t"));
  // A negation excludes every record that possibly matches.
  CHECK(query_dsl(negate(value), schema)["bool"]["must_not"][0] ==
        query_dsl(value, schema, Reading::possibly));
  CHECK(query_dsl(value, schema, Reading::possibly) != query_dsl(value, schema));
}

TEST_CASE("OpenSearch is in doubt only about what its index may have skipped") {
  const Schema schema = discovered(R"({"k":{"keyword":{"searchable":true,"aggregatable":true}},
                                       "n":{"long":{"searchable":true,"aggregatable":true}}})",
                                   R"({"k":{"ignore_above":2}})");
  const auto is_in_doubt = [&](const Filter& filter) {
    const bool readings_differ =
        query_dsl(filter, schema) != query_dsl(filter, schema, Reading::possibly);
    CHECK(opensearch::is_in_doubt(filter, schema) == readings_differ);
    return readings_differ;
  };
  CHECK_FALSE(is_in_doubt(leaf(Op::missing, "n")));
  CHECK_FALSE(is_in_doubt(negate(leaf(Op::terms, "k", {"ab", "éé", "🧬"}))));
  CHECK(is_in_doubt(leaf(Op::terms, "k", {"a🧬"})));
  CHECK(is_in_doubt(leaf(Op::missing, "k")));
  CHECK(is_in_doubt(leaf(Op::pattern, "k", {"a*"})));
}

TEST_CASE("Elasticsearch's semantic_text is left out, and its keyword is kept") {
  const Schema schema = discovered(text_with_twin, R"({"t":{"inference_id":"model"}})");
  CHECK(schema.find("t") == nullptr);
  CHECK(schema.find("t.raw") != nullptr);
}

TEST_CASE("Couchbase gets each kind of clause") {
  CHECK(fts_query(leaf(Op::terms, "b", {"false"})) == json(R"({"field":"b","bool":false})"));
  CHECK(fts_query(leaf(Op::terms, "n", {"2"})) ==
        json(R"({"field":"n","min":2,"max":2,"inclusive_min":true,"inclusive_max":true})"));
  CHECK(fts_query(leaf(Op::glob, "k", {"a.*"})) ==
        json(R"({"field":"k","regexp":"[aA]\\.(?s:.)*"})"));
  CHECK(fts_query(negate(leaf(Op::terms, "k", {"a"}))) ==
        json(R"({"must":{"conjuncts":[{"match_all":{}}]},
                 "must_not":{"disjuncts":[{"field":"k","term":"a"}]}})"));
  CHECK(fts_query({.op = Op::same_child, .field = "s"}) == reason::unsupported);
}

TEST_CASE("Couchbase gets a long list of values in groups that it accepts") {
  const Json groups = fts_query(leaf(Op::terms, "k", Strings(2'001, "a")))["disjuncts"];
  REQUIRE(groups.size() == 3);
  CHECK(groups[0]["disjuncts"].size() == 1'000);
  CHECK(groups[2]["disjuncts"].size() == 1);
}

TEST_CASE("Couchbase's date bounds keep their meaning when cut to whole seconds") {
  CHECK(fts_query(instants(0, 999)) == json(R"({"field":"d","start":"1970-01-01T00:00:00.000Z",
                                                "end":"1970-01-01T00:00:01.000Z"})"));
  CHECK(fts_query(instants(1, 5'000)) == json(R"({"field":"d",
      "start":"1970-01-01T00:00:00.000999999Z","inclusive_start":false,
      "end":"1970-01-01T00:00:05.000999999Z","inclusive_end":true})"));
}

TEST_CASE("AppSearch gets lists of values and ranges, and refuses the rest") {
  const Filter a = leaf(Op::terms, "k", {"a"});
  CHECK(appsearch_clauses(either(a, leaf(Op::terms, "k", {"b"}))) ==
        json(R"([{"field":"k","op":"EQ","values":["a","b"]}])"));
  CHECK(
      appsearch_clauses(between("n", number_bound(1, false), number_bound(2, true))) ==
      json(R"([{"field":"n","op":"GT","values":["1"]},{"field":"n","op":"LTE","values":["2"]}])"));
  CHECK(appsearch_clauses(instants(0, 999))[1] ==
        json(R"({"field":"d","op":"LT","values":["1970-01-01T00:00:01.000Z"]})"));
  CHECK(appsearch_clauses(negate(a), json(R"({"notOperator":"NEQ"})")) ==
        json(R"([{"field":"k","op":"NEQ","values":["a"]}])"));
  for (const Filter& filter : {negate(a), either(a, leaf(Op::terms, "b", {"true"})),
                               leaf(Op::missing, "k"), leaf(Op::pattern, "k", {"a*"})}) {
    CHECK(appsearch_clauses(filter) == reason::unsupported);
  }
}

}  // namespace crosstally::testing
