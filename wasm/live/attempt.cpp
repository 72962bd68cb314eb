#include "crosstally/live/attempt.hpp"

#include "crosstally/base/limits.hpp"

namespace crosstally {
namespace {

// Web servers mostly take 8 KiB. One that does not says so, and then gets a POST.
constexpr std::size_t longest_get = 7'500;

// Only a node on the page's origin can open one. If it takes a token, a password is not the way in.
bool avoids_password_dialog(const Endpoint& endpoint) {
  const Config& config = endpoint.transport.config;
  const NodeConfig& node = endpoint.node;
  return node.may_receive_cookies && !node.cookies && config.has_headers &&
         is_among("authorization", node.header_names);
}

Channel channel_for(const Endpoint& endpoint, const Session& session, const Call& call) {
  if (endpoint.node.can.external) return Channel::external;
  // XHR follows every redirect unseen, which may leak a secret or drop it on the way. Nor can it
  // keep a GET out of the HTTP cache, or leave out the cookies of the page's origin.
  const bool will_xhr_do =
      session.headers.empty() && !call.body.empty() && !avoids_password_dialog(endpoint);
  return endpoint.transport.config.has_own_transport && will_xhr_do ? Channel::xhr : Channel::fetch;
}

// Empty unless a GET would spare this anonymous request the preflight.
std::string get_url(const Endpoint& endpoint, const Call& call) {
  const NodeConfig& node = endpoint.node;
  if (!endpoint.is_cross_origin() || node.cookies || !node.allow_get ||
      endpoint.get == Endpoint::Get::refused || call.body.size() > longest_get) {
    return {};
  }
  std::string url = node.kind->as_get(call.body);
  return url.size() <= longest_get ? url : "";
}

Failure blocked_by_cors(const Endpoint& endpoint, const Session& session) {
  Strings allowed = {"Content-Type"};
  for (const Header& header : session.headers) allowed.push_back(header.name);
  return Problem{
      reason::cors,
      concat({"The node is up, but the browser withheld its reply. Its CORS settings must allow "
              "the origin ",
              endpoint.transport.config.page_origin, " and the headers ", join(allowed, ", "),
              endpoint.node.cookies ? ", with credentials" : "", ", on errors too."})};
}

Failure unreachable(const Endpoint& endpoint, Method method) {
  const std::string& page = endpoint.transport.config.page_origin;
  const std::string& origin = endpoint.node.url.origin;
  const bool may_be_cors = method != Method::reach && !page.empty() && origin != page;
  return {{reason::unreachable,
           concat({"The node at ", origin,
                   " is unreachable: check the network and the node's URL, and that it is running",
                   may_be_cors ? " and allows this origin by CORS." : "."})},
          Remedy::retry};
}

}  // namespace

bool Endpoint::is_cross_origin() const {
  return transport.config.has_own_transport && !node.can.external &&
         node.url.origin != transport.config.page_origin;
}

Attempt send_attempt(const Endpoint& endpoint, const Session& session, const Call& call,
                     Method method) {
  Transport& transport = endpoint.transport;
  const Ticket ticket = ++transport.last_ticket;
  Outgoing request{.channel = Channel::reach,
                   .node = endpoint.index,
                   .session = session.id,
                   .url = call.url.empty() ? endpoint.node.url.href : call.url};
  if (method == Method::reach) {
    transport.host.send(ticket, request);
    return {ticket, method};
  }

  request.channel = channel_for(endpoint, session, call);
  request.secrets = session.headers.empty() ? nullptr : &session.headers;
  request.cookies = endpoint.node.cookies;
  request.avoids_password_dialog = avoids_password_dialog(endpoint);
  std::string url =
      method == Method::get && request.channel == Channel::xhr ? get_url(endpoint, call) : "";
  if (url.empty()) {
    request.body = call.body;
  } else {
    // XHR cannot bypass the HTTP cache without a preflight, but no cache holds a new URL.
    url += concat({"&_=", format_count(transport.config.seed), "-", format_count(ticket)});
    request.url = url;
  }
  transport.host.send(ticket, request);
  return {ticket, url.empty() ? Method::as_written : Method::get};
}

MaybeFailure transport_failure(const Endpoint& endpoint, const Session& session, Method method,
                               const Incoming& incoming) {
  switch (incoming.fault) {
    case Fault::none:
      return method == Method::reach ? blocked_by_cors(endpoint, session) : MaybeFailure();
    case Fault::no_reply: return unreachable(endpoint, method);
    case Fault::cut:
      return Failure({reason::invalid_reply, "The reply is cut off: the connection dropped."},
                     Remedy::retry);
    case Fault::too_large:
      return Failure({reason::too_large, concat({"The reply is larger than the limit of ",
                                                 format_count(limits::reply_bytes >> 20),
                                                 " MiB. Ask for fewer fields, or use top."})});
    case Fault::redirect:
      return Failure({reason::redirect,
                      "The node redirects, and credentials do not follow a redirect. Set its URL "
                      "to the final address."});
    case Fault::thrown: break;
  }
  return Failure({reason::rejected, concat({"The node failed: ", incoming.reply.body})});
}

}  // namespace crosstally
