#pragma once

#include "crosstally/local/binding.hpp"
#include "crosstally/local/index.hpp"

namespace crosstally::local::binding {

// The module's one index, once `openIndex` has succeeded.
Index& opened_index();

}  // namespace crosstally::local::binding
