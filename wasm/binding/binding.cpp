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
};
[[clang::no_destroy]] Instance instance;

// The JSON of `{nodes, replyLimit}` or `{error}`.
std::string configure(const std::string& options) {
  auto config = read_config(options, parse_page_url);
  if (!config) return dump(json_object("error", config.error().message));
  Json description = json_object("nodes", describe_nodes(*config));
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
void forgive(std::size_t node) { instance.engine->forgive(node); }

void give_headers(RunId run, std::size_t node, bool has_headers, const std::string& answer,
                  double now) {
  instance.engine->give_headers(run, node, has_headers, answer, now);
}

// The address of room for the body of the next `receive`, which the page fills.
std::uintptr_t inbox(std::size_t size) {
  instance.inbox.reset(new char[size]);
  return reinterpret_cast<std::uintptr_t>(instance.inbox.get());
}

void receive(Ticket ticket, int fault, int status, std::size_t size, double retry_after_ms,
             double now) {
  const Reply reply{status, {instance.inbox.get(), size}};
  instance.engine->receive(ticket, {static_cast<Fault>(fault), reply, retry_after_ms}, now,
                           [] { instance.inbox.reset(); });
}

void receive_own(Ticket ticket, double now) {
  if (const auto incoming = instance.host.transport.take(ticket)) {
    instance.engine->receive(ticket, *incoming, now,
                             [&] { instance.host.transport.close(ticket); });
  }
}

std::string usage() {
  Json json = json_object("memoryBytes", std::uint64_t{__builtin_wasm_memory_size(0)} << 16);
  json["cacheBytes"] = instance.engine->cache_bytes();
  json["queries"] = instance.engine->runs();
  json["requests"] = instance.engine->flights();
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
  function("forgive", forgive);
  function("giveHeaders", give_headers);
  function("inbox", inbox);
  function("receive", receive);
  function("receiveOwn", receive_own);
  function("usage", usage);
}

}  // namespace crosstally
