// The Embind surface: it converts types and holds no logic. web/engine/bridge.ts has its types.
// An instance of the module is one federation. Functions need a third of the glue that a class
// does.
#include <emscripten/bind.h>

#include "crosstally/base/limits.hpp"
#include "crosstally/live/engine.hpp"
#include "page_host.hpp"

namespace crosstally {
namespace {

struct Instance {
  PageHost host;
  std::optional<Engine> engine;
  std::unique_ptr<char[]> inbox;
  std::size_t inbox_size = 0;
};
[[clang::no_destroy]] Instance instance;

// The JSON of `{nodes, entities, replyLimit}` or `{error}`.
std::string configure(const std::string& options) {
  auto config = read_config(options, parse_page_url);
  if (!config) return dump(json_object("error", config.error().message));
  Json description = json_object("nodes", describe_nodes(*config));
  Json& entities = description["entities"] = Json::array();
  for (const Entity& entity : config->entities) {
    Json& entry = entities.emplace_back(json_object("name", entity.name));
    if (!entity.id.empty()) entry["id"] = entity.id;
    if (!entity.label.empty()) entry["label"] = entity.label;
  }
  description["replyLimit"] = limits::reply_bytes;
  instance.engine.emplace(std::move(*config), instance.host);
  return dump(description);
}

void start(RunId run, const std::string& operation, const std::string& request,
           const std::string& caller, double now) {
  instance.engine->start(run, operation, request, caller, now);
}
void cancel(RunId run, double now) { instance.engine->cancel(run, now); }
void cancel_all(double now) { instance.engine->cancel_all(now); }
void wake(double now) { instance.engine->wake(now); }
void forget(std::size_t node) { instance.engine->forget(node); }
void retry(std::size_t node) { instance.engine->retry(node); }

void give_headers(RunId run, std::size_t node, bool has_headers, const std::string& answer,
                  double now) {
  instance.engine->give_headers(run, node, has_headers, answer, now);
}

// The address of room for the body of the next `receive`, which the page fills.
std::uintptr_t inbox(std::size_t size) {
  instance.inbox.reset(new char[size]);
  instance.inbox_size = size;
  return reinterpret_cast<std::uintptr_t>(instance.inbox.get());
}

void receive(Ticket ticket, const std::string& arrival, double now) {
  const Incoming incoming = read_arrival(arrival, {instance.inbox.get(), instance.inbox_size});
  instance.engine->receive(ticket, incoming, now, [] { instance.inbox.reset(); });
}

void receive_xhr(Ticket ticket, double date, double now) {
  auto incoming = instance.host.xhr.take(ticket);
  if (!incoming) return;
  incoming->date = date;
  instance.engine->receive(ticket, *incoming, now, [&] { instance.host.xhr.close(ticket); });
}

std::string usage() {
  Json json = json_object("memoryBytes", std::uint64_t{__builtin_wasm_memory_size(0)} << 16);
  json["cacheBytes"] = instance.engine->cache_bytes();
  json["queries"] = instance.engine->runs();
  json["requests"] = instance.engine->calls();
  return dump(json);
}

}  // namespace

EMSCRIPTEN_BINDINGS(crosstally) {
  using emscripten::function;
  function("configure", configure);
  function("start", start);
  function("cancel", cancel);
  function("cancelAll", cancel_all);
  function("wake", wake);
  function("forget", forget);
  function("retry", retry);
  function("giveHeaders", give_headers);
  function("inbox", inbox);
  function("receive", receive);
  function("receiveXhr", receive_xhr);
  function("usage", usage);
}

}  // namespace crosstally
