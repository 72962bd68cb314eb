#pragma once

#include "crosstally/live/session.hpp"

// A node's reply, decoded by its kind and checked.
namespace crosstally {

// `detail` is the reply to the route's `detail_url`, if it has one.
Decoded<Schema> read_discovery(const NodeConfig& node, int route, const Reply& reply,
                               const std::optional<Reply>& detail);

// Fills the results of all the items, or of none.
MaybeFailure read_results(const NodeConfig& node, const Schema& schema, const Session& session,
                          const CallItems& items, const Reply& reply);

}  // namespace crosstally
