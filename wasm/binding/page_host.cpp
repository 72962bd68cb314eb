#include "page_host.hpp"

#include <cstdlib>

#include "crosstally/json/parse.hpp"
#include "page.hpp"

namespace crosstally {
namespace {

std::string_view name_of(Channel channel) {
  switch (channel) {
    case Channel::xhr: return "xhr";
    case Channel::fetch: return "fetch";
    case Channel::reach: return "reach";
    case Channel::external: break;
  }
  return "external";
}

Fault fault_named(std::string_view name) {
  if (name.empty()) return Fault::none;
  if (name == "noReply") return Fault::no_reply;
  if (name == "cut") return Fault::cut;
  if (name == "tooLarge") return Fault::too_large;
  return name == "redirect" ? Fault::redirect : Fault::thrown;
}

}  // namespace

Incoming read_arrival(std::string_view json, std::string_view body) {
  auto arrival = parse_json(json, {}, {});
  if (!arrival) return {.fault = Fault::cut};
  const auto number = [&](const char* name) {
    const Json& value = (*arrival)[name];
    return value.is_number() ? value.get<double>() : 0;
  };
  return {.fault = fault_named(arrival->value("fault", "")),
          .reply = {static_cast<int>(number("status")), body},
          .retry_after_ms = number("retryAfterMs"),
          .date = number("date")};
}

std::optional<Url> parse_page_url(const std::string& text) {
  char* json = page_parse_url(text.data(), text.size());
  if (!json) return {};
  auto parts = parse_json(json, {}, {});
  std::free(json);
  if (!parts) return {};
  const auto part = [&](const char* name) { return (*parts)[name].get_ref<std::string&>(); };
  return Url{part("href"), part("origin"), part("host"), !part("userinfo").empty()};
}

void PageHost::ask_headers(RunId run, std::size_t node, bool refresh) {
  page_ask_headers(run, node, refresh);
}

void PageHost::send(Ticket ticket, const Outgoing& request) {
  if (request.channel == Channel::xhr && page_can_limit_xhr()) return xhr.send(ticket, request);
  Json json = json_object("ticket", ticket);
  json["channel"] = name_of(request.channel);
  json["node"] = request.node;
  json["session"] = request.session;
  json["url"] = request.url;
  json["cookies"] = request.cookies;
  json["avoidsPasswordDialog"] = request.avoids_password_dialog;
  if (request.secrets) {
    for (const Header& header : *request.secrets) json["secrets"][header.name] = header.value;
  }
  const std::string text = dump(json);
  page_send(text.data(), text.size(), request.body.data(), request.body.size());
}

void PageHost::abort(Ticket ticket) {
  if (!xhr.close(ticket)) page_abort(ticket);
}

void PageHost::wake_at(double time) { page_wake_at(time); }

void PageHost::publish(RunId run, const Report& report, bool is_final) {
  const std::string body = report_text(report);
  const std::string_view keys = report.packed.text();
  const std::vector<double>& numbers = report.packed.numbers();
  page_publish(run, is_final, body.data(), body.size(), keys.data(), keys.size(), numbers.data(),
               numbers.size());
}

void PageHost::reject(RunId run, const Problem& problem) {
  Json json = json_object("code", problem.code);
  json["message"] = problem.message;
  const std::string text = dump(json);
  page_reject(run, text.data(), text.size());
}

}  // namespace crosstally
