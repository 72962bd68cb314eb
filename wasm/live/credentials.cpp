#include "crosstally/live/credentials.hpp"

#include <array>

#include "crosstally/json/parse.hpp"

namespace crosstally {
namespace {

// A browser drops these silently, and the node would answer as to a stranger.
bool is_reserved(std::string_view name) {
  constexpr auto reserved = std::to_array<std::string_view>(
      {"cookie", "host", "origin", "referer", "connection", "content-length", "date", "via"});
  return is_among(name, reserved) || name.starts_with("proxy-") || name.starts_with("sec-");
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string_view fault_in_value(std::string_view value) {
  for (const char c : value) {
    if (c == '\n' || c == '\r') return "holds a line break: trim the token.";
    if (c != '\t' && (c < ' ' || c > '~')) return "holds a character that is not printable ASCII.";
  }
  return {};
}

// The name that an owner registers, such as "example.org" or "example.ac.uk". Without the public
// suffix list this may take two sites for one, as under github.io, but hardly one for two.
std::string_view site_of(std::string_view origin) {
  constexpr auto shared_labels =
      std::to_array<std::string_view>({"ac", "co", "com", "edu", "gov", "net", "org"});
  std::string_view host = origin.substr(origin.find_last_of('/') + 1);
  if (!host.ends_with(']')) host = host.substr(0, host.find_last_of(':'));
  std::string_view rest = host;
  const auto take_label = [&] {
    const std::size_t dot = rest.find_last_of('.');
    const std::string_view label = rest.substr(dot + 1);
    rest = dot == std::string_view::npos ? "" : rest.substr(0, dot);
    return label;
  };
  const bool is_country = take_label().size() == 2;
  if (is_among(take_label(), shared_labels) && is_country) take_label();
  return host.substr(rest.empty() ? 0 : rest.size() + 1);
}

}  // namespace

Result<Headers> select_headers(std::string_view json, const NodeConfig& node,
                               const Config& config) {
  auto given = parse_json(json, reason::invalid_headers, "The value of headers");
  if (!given) return given.error();
  Complaint complaint{reason::invalid_headers};
  Headers headers;
  for (const auto& [name, input] : Input(*given, "headers", complaint).members()) {
    const std::string lowered = fold_case(name);
    // The transports set the types themselves.
    const bool is_ours = lowered == "content-type" || lowered == "accept";
    if (!input || is_ours || !is_among(lowered, node.header_names)) continue;

    const std::string value = input.scalar();
    if (const auto fault = fault_in_value(value); !fault.empty()) input.reject(fault);
    if (is_reserved(lowered) && !config.page_origin.empty()) {
      input.reject(
          "cannot be set by a page. For cookies, set credentials: \"include\" on the node.");
    }
    for (const Header& earlier : headers) {
      if (fold_case(earlier.name) == lowered) input.reject("is given twice, in different cases.");
    }
    if (!trimmed(value).empty()) headers.push_back({name, std::string(trimmed(value))});
  }
  if (complaint.first) return *complaint.first;
  return headers;
}

MaybeProblem check_route(const NodeConfig& node, const Headers& headers, const Config& config) {
  if (!node.url.is_plain_http() || node.url.is_loopback()) return {};
  if (config.page_origin.starts_with("https:") && config.has_own_transport) {
    return Problem{reason::mixed_content,
                   "The browser blocks mixed content: an https page cannot call an http node. Give "
                   "the node an https URL."};
  }
  if (headers.empty() && !node.cookies) return {};
  return Problem{reason::insecure,
                 "Credentials are never sent over plain http, except to loopback. Give the node an "
                 "https URL, or list no headers for it."};
}

MaybeProblem check_cookies(const NodeConfig& node, const Config& config) {
  if (!node.cookies || !config.withholds_cookies || node.url.origin.empty() ||
      site_of(node.url.origin) == site_of(config.page_origin)) {
    return {};
  }
  return Problem{reason::partial,
                 "This browser keeps cookies from other sites, so the node may have given only its "
                 "public counts. Send it a token, or serve it under the portal's domain."};
}

std::string presentable(std::string_view message, const Headers& headers) {
  constexpr std::size_t longest_message = 600;
  // Anything shorter is no secret, and would blot out ordinary words.
  constexpr std::size_t shortest_secret = 4;
  std::string text(message);
  for (const Header& header : headers) {
    const std::string_view value = header.value;
    const std::string_view token = value.substr(value.find_last_of(' ') + 1);
    for (const std::string& secret : {header.value, std::string(token), percent_encode(token),
                                      replace_all(token, "/", "\\/")}) {
      if (secret.size() >= shortest_secret) text = replace_all(text, secret, "[hidden]");
    }
  }
  return shorten(text, longest_message);
}

}  // namespace crosstally
