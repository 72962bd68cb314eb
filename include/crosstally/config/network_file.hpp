#pragma once

#include "crosstally/base/input.hpp"

namespace crosstally {

// Parses the text of network.json. A key that an object has twice is refused, as JSON parsers keep
// only the last.
Result<Json> parse_network_file(std::string_view text);

// Finds the network in the file's content: under the key `network`, or the content itself. The keys
// that other programs read beside it are accepted.
Input network_in(const Input& file);

}  // namespace crosstally
