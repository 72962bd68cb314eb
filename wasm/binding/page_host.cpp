#include "page_host.hpp"

#include <cstdlib>

#include "page.hpp"

namespace crosstally {
namespace {

// Null when the text is as last time, as it mostly is, which spares the page decoding it.
const char* if_changed(std::string& last, std::string_view text) {
  return last == text ? nullptr : last.assign(text).data();
}

}  // namespace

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
  if (request.channel == Channel::own && page_can_limit_xhr())
    return transport.send(ticket, request);
  std::string secrets;
  if (request.secrets) {
    Json json;
    for (const Header& header : *request.secrets) json[header.name] = header.value;
    secrets = dump(json);
  }
  if (request.node >= last_urls_.size()) last_urls_.resize(request.node + 1);
  page_send(ticket, static_cast<int>(request.channel), request.node, request.session,
            if_changed(last_urls_[request.node], request.url), request.url.size(),
            if_changed(last_body_, request.body), request.body.size(),
            request.secrets ? secrets.data() : nullptr, secrets.size(), request.cookies);
}

void PageHost::abort(Ticket ticket) {
  if (!transport.close(ticket)) page_abort(ticket);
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
