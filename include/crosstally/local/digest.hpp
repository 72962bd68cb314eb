#pragma once

#include "crosstally/local/typing.hpp"

namespace crosstally::local {

// OpenSearch ledgers store these digests, so they must never change.

std::uint64_t hash_bytes(std::string_view text, std::uint64_t seed = 0);

// Of the one row of an event.
std::uint64_t digest_of(std::span<const TypedColumn> columns);

}  // namespace crosstally::local
