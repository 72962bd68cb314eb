#pragma once

#include "crosstally/kinds/guppy/protocol.hpp"

namespace crosstally::guppy {

// The body of a request for a page of records and their count.
Result<std::string> write_records(const Probe& probe, const Node& node);
Decoded<std::vector<Answer>> read_records(const Probe& probe, const Node& node, const Reply& reply);

}  // namespace crosstally::guppy
