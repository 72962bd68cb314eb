#pragma once

#include <cstddef>

// Input past one of these is refused. docs/local-index.md and docs/files.md state them for users.
namespace crosstally::local::most {

inline constexpr std::size_t rows = 10'000'000;
inline constexpr std::size_t fields = 1'000;
inline constexpr std::size_t name_bytes = 1'000;
inline constexpr std::size_t references = 50;
inline constexpr std::size_t refused_changes = 1'000;  // that are listed one by one
inline constexpr std::size_t record_bytes = std::size_t{16} << 20;
// Growing, typing and searching need room beside the data, and WebAssembly has 4 GiB in all.
inline constexpr std::size_t held_bytes = std::size_t{512} << 20;
inline constexpr std::size_t search_words = 100;

}  // namespace crosstally::local::most
