// The ways to ask an Arranger node for its fields, in the order in which they are tried.
#pragma once

#include "crosstally/kinds/kind.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally::arranger {

enum class Route : std::uint8_t {
  configs,        // gives true types, and works in production
  mapping,        // the same on Arranger 2, which has no `configs`
  introspection,  // tells only numeric fields from others
};

std::string discovery_query(Route route, std::string_view document_type);

// Without fields if the reply's `data` names none.
Schema read_fields(Route route, Value data, std::string_view document_type);

}  // namespace crosstally::arranger
