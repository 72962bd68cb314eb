// The caller's mistakes, each refused with its path and its fix.
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

struct Mistake {
  std::string_view given;
  std::string says;
};

}  // namespace

TEST_CASE("A malformed SQON is refused before any request") {
  for (
      const Mistake& mistake : std::vector<Mistake>{
          {R"("{}")", "request.filters must be a SQON object"},
          {"{}", "request.filters.op is missing"},
          {R"({"op":"AND","content":[]})", R"(no SQON operator. Did you mean "and"?)"},
          {R"({"op":"and","content":{}})", "filters.content must be a list of clauses"},
          {R"({"op":"or","content":[null]})", "filters.content[0] is missing"},
          {R"({"op":"in","content":[]})", "must be an object with fieldName and value"},
          {R"({"op":"in","content":{"value":1}})", "content.fieldName is missing"},
          {R"({"op":"in","content":{"fieldName":"sex"}})", "content.value is missing"},
          {R"({"op":"in","content":{"fieldName":"sex","value":["F",null]}})", "value[1]"},
          {R"({"op":"all","content":{"fieldName":"sex","value":[]}})", "at least one value"},
          {R"({"op":"between","content":{"fieldName":"age","value":[1]}})", "exactly two"},
          {R"({"op":"gt","content":{"fieldName":"age","value":[]}})", "must hold a value"},
          {R"({"op":"gt","content":{"fieldName":"age","value":true}})", "a number, date or"},
          {R"({"op":"gt","content":{"fieldName":"age","value":"old"}})", "write a number"},
          {R"({"op":"gt","content":{"fieldName":"seen","value":"5/1/24"}})", "write a date"},
          {R"({"op":"filter","content":{"value":"*"}})", "fieldNames must be a list"},
          {R"({"op":"in","content":{"fieldName":"sx","value":"F"}})",
           R"(fieldName names "sx", a field that no node has. Did you mean "sex"?)"},
          {R"({"op":"and","pivot":"x","content":[{"op":"<","content":{"field":"a.b","value":1}}]})",
           "pivot must name the nested parent"}}) {
    CAPTURE(mistake.given);
    CHECK_THAT(request_error(json_object("filters", json(mistake.given))),
               ContainsSubstring(mistake.says));
  }
}

TEST_CASE("A malformed request is refused before any request") {
  for (const Mistake& mistake : std::vector<Mistake>{
           {"[]", "request must be an object"},
           {R"({"filter":null})", R"(Did you mean "filters"?)"},
           {R"({"aggregations":"sex"})", "a list of field names"},
           {R"({"aggregations":["aeg"]})", R"(aggregations[0] names "aeg")"},
           {R"({"aggregations":{"sex":{"tpo":1}}})", R"(Did you mean "top"?)"},
           {R"({"aggregations":{"sex":{"top":0}}})", "sex.top must be a whole number from 1"},
           {R"({"aggregations":{"sex":{"stats":true}}})", "need a number or date"},
           {R"({"aggregations":{"age":{"histogram":{"interval":0}}}})", "above 0"},
           {R"({"aggregations":{"age":{"histogram":{"interval":"day"}}}})", "must be a number"},
           {R"({"aggregations":{"seen":{"histogram":{"interval":"week"}}}})", R"("month")"},
           {R"({"aggregations":{"age":{"ranges":[{"from":2,"to":1}]}}})", "swap them"},
           {R"({"nodesFilter":["b"]})", R"(nodesFilter[0] is "b", which is no node's id)"},
           {R"({"include_missing":"no"})", "true or false"}}) {
    CAPTURE(mistake.given);
    CHECK_THAT(request_error(json(mistake.given)), ContainsSubstring(mistake.says));
  }
}

TEST_CASE("A bad node entry is refused with its path and its fix") {
  for (const Mistake& mistake : std::vector<Mistake>{
           {R"({"displayName":"a"})", "duplicates the displayName of network.remoteNodes[0]"},
           {R"({"nodeId":"a"})", "duplicates the nodeId"},
           {R"({"graphqlUrl":"https://a.example/graphql/"})", "counted twice"},
           {R"({"displayName":null})", "displayName is missing"},
           {R"({"graphqlUrl":null})", "graphqlUrl is missing"},
           {R"({"graphqlUrl":"ftp://b.example"})", "http or https URL"},
           {R"({"graphqlUrl":"https://me@b.example"})", "pass them in headers"},
           {R"({"documentType":"file{"})", "GraphQL name"},
           {R"({"kind":"solr"})", "use arranger"},
           {R"({"feildMap":{}})", R"(Did you mean "fieldMap"?)"},
           {R"({"fields":{"sex":"words"}})", "use keyword, text"},
           {R"({"valueMap":{"sex":{"U":"__missing__"}}})", "not a value"},
           {R"({"requests":{"headers":["Authorization: Bearer x"]}})", "name alone"},
           {R"({"credentials":"yes"})", R"(must be "include")"},
           {R"({"timeoutMs":-1})", "above 0"}}) {
    CAPTURE(mistake.given);
    Json options = arranger_network(2);
    node_of(options, 1).merge_patch(json(mistake.given));
    CHECK_THAT(config_error(options),
               ContainsSubstring("network.remoteNodes[1]") && ContainsSubstring(mistake.says));
  }
}

TEST_CASE("Bad options are refused with their path and their fix") {
  for (const Mistake& mistake : std::vector<Mistake>{
           {R"({"network":{"remoteNodes":[]}})", "has no nodes"},
           {R"({"network":"network.json"})", "the content of network.json"},
           {R"({"network":{"localNode":{"displayName":"l"}}})", "Add graphqlUrl and documentType"},
           {R"({"host":{"hasHeaders":true}})", "Name them in network.remoteRequests.headers"},
           {R"({"timeout":5})", R"(Did you mean "timeoutMs"?)"},
           {R"({"cache":{"maxBytes":"1MB"}})", "cache.maxBytes must be a whole number"}}) {
    CAPTURE(mistake.given);
    Json options = arranger_network(1);
    options.merge_patch(json(mistake.given));
    CHECK_THAT(config_error(options), ContainsSubstring(mistake.says));
  }
}

TEST_CASE("network.json is taken whole, bare or as a list, and its nodes sorted by name") {
  Json whole = arranger_network(2);
  node_of(whole, 0)["displayName"] = "Zurich";
  node_of(whole, 0)["nodeId"] = "zh";
  Json with_local = whole;
  with_local["network"]["localNode"] = node_of(whole, 1);
  with_local["network"]["remoteNodes"].erase(1);
  for (const Json& network :
       {whole, whole["network"], whole["network"]["remoteNodes"], with_local}) {
    CHECK(TestEngine(json_object("network", network)).host.node_ids == Strings{"b", "zh"});
  }
}

TEST_CASE("Only true loopback names count as loopback") {
  for (const char* host : {"localhost", "a.localhost", "127.0.0.1", "[::1]"}) {
    CHECK(Url{.host = host}.is_loopback());
  }
  for (const char* host : {"localhost.example", "127.example", "notlocalhost", "192.0.2.1"}) {
    CHECK_FALSE(Url{.host = host}.is_loopback());
  }
}

}  // namespace crosstally::testing
