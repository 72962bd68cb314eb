// The Embind surface: it converts types and holds no logic. web/engine.ts is its other half.
#include <emscripten/bind.h>

#include "crosstally/base/limits.hpp"
#include "crosstally/live/engine.hpp"
#include "own_transport.hpp"

namespace crosstally {
namespace {

using emscripten::val;

// Bytes, for the page to decode at once.
val view_of(std::string_view text) {
  return val(emscripten::typed_memory_view(text.size(),
                                           reinterpret_cast<const std::uint8_t*>(text.data())));
}

class Bridge final : public Host {
 public:
  explicit Bridge(val page) : page_(page), transport_(std::move(page)) {}

  // The JSON of `{nodes, replyLimit}` or `{error}`.
  std::string configure(const std::string& options) {
    auto config = read_config(options, [&](const std::string& text) -> std::optional<Url> {
      const val url = page_.call<val>("parseUrl", text);
      if (url.isUndefined()) return {};
      return Url{url["href"].as<std::string>(), url["origin"].as<std::string>(),
                 url["host"].as<std::string>(), url["hasUserinfo"].as<bool>()};
    });
    if (!config) return dump(json_object("error", config.error().message));
    Json description = json_object("nodes", describe_nodes(*config));
    description["replyLimit"] = limits::reply_bytes;
    last_urls_.resize(config->nodes.size());
    engine_ = std::make_unique<Engine>(std::move(*config), *this);
    return dump(description);
  }

  void start(RunId run, const std::string& operation, const std::string& request,
             const std::string& caller, double now) {
    engine_->start(run, operation, request, caller, now);
  }
  void cancel(RunId run, double now) { engine_->cancel(run, now); }
  void cancel_all(double now) { engine_->cancel_all(now); }
  void wake(double now) { engine_->wake(now); }
  void forget(std::size_t node) { engine_->forget(node); }
  void forgive(std::size_t node) { engine_->forgive(node); }

  void give_headers(RunId run, std::size_t node, bool has_headers, const std::string& answer,
                    double now) {
    engine_->give_headers(run, node, has_headers, answer, now);
  }

  // Room for the body of the next `receive`, which the page fills.
  val inbox(std::size_t size) {
    inbox_.reset(new char[size]);
    inbox_size_ = size;
    return view_of({inbox_.get(), size});
  }

  void receive(Ticket ticket, int fault, int status, double retry_after_ms, double now) {
    const Reply reply{status, {inbox_.get(), inbox_size_}};
    engine_->receive(ticket, {static_cast<Fault>(fault), reply, retry_after_ms}, now, [&] {
      inbox_.reset();
      inbox_size_ = 0;
    });
  }

  void receive_own(Ticket ticket, double now) {
    if (const auto incoming = transport_.take(ticket)) {
      engine_->receive(ticket, *incoming, now, [&] { transport_.close(ticket); });
    }
  }

  std::string usage() {
    Json json = json_object("memoryBytes", std::uint64_t{__builtin_wasm_memory_size(0)} << 16);
    json["cacheBytes"] = engine_->cache_bytes();
    json["queries"] = engine_->runs();
    json["requests"] = engine_->flights();
    return dump(json);
  }

 private:
  void ask_headers(RunId run, std::size_t node, bool refresh) override {
    page_.call<void>("askHeaders", run, node, refresh);
  }

  void send(Ticket ticket, const Outgoing& request) override {
    if (request.channel == Channel::own) return transport_.send(ticket, request);
    Json secrets;
    for (std::size_t i = 0; request.secrets && i < request.secrets->size(); ++i) {
      secrets[(*request.secrets)[i].name] = (*request.secrets)[i].value;
    }
    page_.call<void>("send", ticket, static_cast<int>(request.channel), request.node,
                     request.session, changed(last_urls_[request.node], request.url),
                     changed(last_body_, request.body),
                     request.secrets ? val(dump(secrets)) : val::undefined(), request.cookies);
  }

  // Undefined when the text is as last time, as it mostly is, which spares the page decoding it.
  static val changed(std::string& last, std::string_view text) {
    return last == text ? val::undefined() : view_of(last = text);
  }

  void abort(Ticket ticket) override {
    if (!transport_.close(ticket)) page_.call<void>("abort", ticket);
  }

  void wake_at(double time) override { page_.call<void>("wakeAt", time); }

  void publish(RunId run, const Report& report, bool is_final) override {
    const std::vector<double>& numbers = report.packed.numbers();
    const std::string body = report_text(report);
    page_.call<void>("publish", run, is_final, view_of(body), view_of(report.packed.text()),
                     emscripten::typed_memory_view(numbers.size(), numbers.data()));
  }

  void reject(RunId run, const Problem& problem) override {
    page_.call<void>("reject", run, std::string(problem.code), problem.message);
  }

  val page_;
  OwnTransport transport_;
  std::unique_ptr<Engine> engine_;
  Strings last_urls_;  // by node
  std::string last_body_;
  std::unique_ptr<char[]> inbox_;
  std::size_t inbox_size_ = 0;
};

}  // namespace

EMSCRIPTEN_BINDINGS(crosstally) {
  emscripten::class_<Bridge>("Bridge")
      .constructor<val>()
      .function("configure", &Bridge::configure)
      .function("start", &Bridge::start)
      .function("cancel", &Bridge::cancel)
      .function("cancelAll", &Bridge::cancel_all)
      .function("wake", &Bridge::wake)
      .function("forget", &Bridge::forget)
      .function("forgive", &Bridge::forgive)
      .function("giveHeaders", &Bridge::give_headers)
      .function("inbox", &Bridge::inbox)
      .function("receive", &Bridge::receive)
      .function("receiveOwn", &Bridge::receive_own)
      .function("usage", &Bridge::usage);
}

}  // namespace crosstally
