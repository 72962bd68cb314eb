// The calls that only the OpenSearch writer's module has.
#include "crosstally/local/binding.hpp"
#include "crosstally/local/opensearch_writer.hpp"

namespace crosstally::local::binding {
namespace {

[[clang::no_destroy]] std::optional<OpenSearchWriter> writer;

bool open_writer(std::size_t size) {
  Catalog* catalog = open_catalog(size);
  if (catalog != nullptr) connect(writer.emplace(*catalog));
  return catalog != nullptr;
}

bool next_request(std::size_t /*size*/) {
  const OpenSearchWriter::Request* request = writer->next();
  if (request == nullptr) return reply(MaybeProblem());
  Json json = json_object("method", request->method);
  json["path"] = request->path;
  json["body"] = request->body;
  json["isLines"] = request->is_lines;
  return reply(dump(json));
}

bool receive(std::size_t size, int status) { return reply(writer->receive(status, input(size))); }

bool drop_waiting(std::size_t /*size*/) {
  writer->drop_waiting();
  return reply(MaybeProblem());
}

bool take_unordered(std::size_t /*size*/) {
  Json events = Json::array();
  for (const auto& [number, message] : writer->take_unordered()) {
    events.emplace_back(json_object("number", number))["message"] = message;
  }
  return reply(dump(events));
}

}  // namespace

EMSCRIPTEN_BINDINGS(writer) {
  using emscripten::function;
  function("openWriter", open_writer);
  function("nextRequest", next_request);
  function("receive", receive);
  function("takeUnordered", take_unordered);
  function("dropWaiting", drop_waiting);
}

}  // namespace crosstally::local::binding
