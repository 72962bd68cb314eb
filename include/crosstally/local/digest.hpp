#pragma once

#include "crosstally/local/typing.hpp"

namespace crosstally::local {

// A digest of the one row of an event. OpenSearch ledgers store it, so it must never change.
std::uint64_t digest_of(std::span<const TypedColumn> columns);

}  // namespace crosstally::local
