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
    if (!has(request.path, "_mget")) return json_object("errors", false);
    Json reply;
    const Json asked = Json::parse(request.body);
    for (const Json& id : asked["ids"]) {
      Json& document = reply["docs"].emplace_back(Json::object());
      const bool is_copying = request.path.ends_with("_mget") && id != "refused";
      if (!is_copying || std::exchange(is_late, false)) continue;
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

TEST_CASE("A ledger of a later format is left alone") {
  Catalog catalog(*read_domain("{}"));
  OpenSearchWriter writer(catalog);
  const std::string_view reply = R"({"a":{"mappings":{"properties":{
    "crosstally":{},"id":{"type":"keyword"}}}},"docs":[{"_source":{"format":3}}]})";
  MaybeProblem fault;
  while (!fault && writer.next() != nullptr) fault = writer.receive(200, reply);
  REQUIRE(fault);
  CHECK(has(fault->message, "later version"));
}

TEST_CASE("A stamp reads back from the ledger as it was written") {
  const Stamp stamp{
      true, UINT64_MAX, 2, true, 3, {Log::binlog, Capture::snapshot, 4, 5, 6, 7, 8, 9, UINT64_MAX}};
  const Stamp read = stamp_from_json(stamp_to_json(stamp));
  CHECK(stamp_to_json(read) == stamp_to_json(stamp));
  CHECK(read.version == UINT64_MAX);
  CHECK(read.origin.row_after == UINT64_MAX);
  CHECK(read.origin.log == Log::binlog);
  CHECK(read.origin.capture == Capture::snapshot);
}

}  // namespace crosstally::local
