// The OpenSearch writer, against replies that a sound server would not give.
#include "crosstally/local/opensearch_writer.hpp"
#include "fixture.hpp"

namespace crosstally::local {

TEST_CASE("A record that reaches the ledger late is copied with its references") {
  Catalog catalog(*read_domain(R"({"references":{"firm":{"key":"firmId","fields":["name"]}}})"));
  OpenSearchWriter writer(catalog);
  Json index;
  std::string last_write;
  bool is_late = true;
  const auto reply_to = [&](const OpenSearchWriter::Request& request) -> Json {
    if (index.is_null()) index = Json::parse(request.body);
    if (request.method == "GET") return json_object("local", index);
    if (request.path.ends_with("_mapping"))
      index["mappings"].merge_patch(Json::parse(request.body));
    if (request.is_lines) last_write = request.body;
    if (!request.path.ends_with("_mget")) return json_object("errors", false);
    Json reply;
    const Json asked = Json::parse(request.body);
    for (const Json& id : asked["ids"]) {
      Json& document = reply["docs"].emplace_back(Json::object());
      if (std::exchange(is_late, false)) continue;
      document["_source"]["data"] =
          id == ":a" ? json_object("firmId", "f") : json_object("name", "Acme");
    }
    return reply;
  };
  const auto drain = [&] {
    while (const auto* request = writer.next()) {
      REQUIRE(!writer.receive(200, dump(reply_to(*request))));
    }
  };
  drain();
  REQUIRE(Importer(catalog, writer)
              .apply(R"({"entity":"local","id":"a","version":1,"op":"upsert","data":{}})"));
  drain();
  CHECK(has(last_write, "Acme"));
}

}  // namespace crosstally::local
