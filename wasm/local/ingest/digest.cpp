#include "crosstally/local/digest.hpp"

namespace crosstally::local {
namespace {

// All the bytes of a text of at most eight, in one word.
std::uint64_t short_word(std::string_view text) {
  const char* at = text.data();
  const std::size_t size = text.size();
  if (size >= 4) {
    const std::uint64_t last = load_bytes<std::uint32_t>(at + size - 4);
    return load_bytes<std::uint32_t>(at) | last << 32;
  }
  if (size == 0) return 0;
  const auto byte = [&](std::size_t i) { return std::uint64_t{load_bytes<std::uint8_t>(at + i)}; };
  return byte(0) | byte(size / 2) << 8 | byte(size - 1) << 16;
}

}  // namespace

std::uint64_t hash_bytes(std::string_view text, std::uint64_t seed) {
  const auto mix = [](std::uint64_t word) {
    word *= 0x9E3779B97F4A7C15;
    return word ^ word >> 32;
  };
  std::uint64_t hash = mix(seed + text.size());
  for (; text.size() > 8; text.remove_prefix(8)) {
    hash = mix(hash ^ load_bytes<std::uint64_t>(text.data()));
  }
  return mix(mix(hash ^ short_word(text)));
}

std::uint64_t digest_of(std::span<const TypedColumn> columns) {
  std::uint64_t digest = 0;
  for (const TypedColumn& typed : columns) {
    const Code cell = typed.column.at(0);
    if (cell == no_value) continue;
    digest = hash_bytes(typed.field.name, digest + (typed.column.is_list(cell) ? 1 : 0));
    typed.column.each_value(
        cell, [&](Code value) { digest = hash_bytes(typed.column.text(value), digest); });
  }
  return digest;
}

}  // namespace crosstally::local
