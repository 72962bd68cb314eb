#pragma once

#include "crosstally/live/host.hpp"

// Where a token may go, and where it must not show.
namespace crosstally {

// Those of the caller's headers, given as a JSON object, that the node lists.
// Fails with `invalid_headers` for one that cannot be sent.
Result<Headers> select_headers(std::string_view json, const NodeConfig& node, const Config& config);

// Why the node must not be contacted, or not with these headers.
MaybeProblem check_route(const NodeConfig& node, const Headers& headers, const Config& config);

// Why the node's counts may be a stranger's, though it was to get the user's cookies.
MaybeProblem check_cookies(const NodeConfig& node, const Config& config);

// A node's words made fit for a status: short, and without any secret that it echoed.
std::string presentable(std::string_view message, const Headers& headers);

}  // namespace crosstally
