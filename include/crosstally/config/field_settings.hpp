#pragma once

#include "crosstally/config/config.hpp"

namespace crosstally {

// Finds a name in the node's maps and lists that is none of its fields. Such a setting would do
// nothing, and the node's counts would be wrong without a sign.
MaybeProblem check_field_settings(const NodeConfig& node, const Schema& schema);

}  // namespace crosstally
