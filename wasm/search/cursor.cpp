#include "crosstally/search/cursor.hpp"

#include <cmath>

#include "crosstally/base/text.hpp"

namespace crosstally {
namespace {

constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr std::size_t seal_bytes = 8;
constexpr double highest_rank = 0x1p31;

// Regroups the bits of `units`, from `from` a unit to `to`. Spare bits are padded or dropped.
std::string regroup(std::string_view units, unsigned from, unsigned to) {
  std::string regrouped;
  unsigned bits = 0;
  unsigned held = 0;
  const auto emit = [&](unsigned value) {
    regrouped += static_cast<char>(value & ((1U << to) - 1));
  };
  for (const char unit : units) {
    bits = bits << from | static_cast<unsigned char>(unit);
    for (held += from; held >= to; held -= to) emit(bits >> (held - to));
  }
  if (held > 0 && to < from) emit(bits << (to - held));
  return regrouped;
}

// FNV-1a, which unlike std::hash is the same in every build. It guards against mix-ups only: what
// a forged cursor holds reaches a node as a value, under the query's own filter.
std::string seal(std::string_view query, std::string_view payload) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : concat({query, payload})) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  }
  std::string bytes;
  for (; bytes.size() < seal_bytes; hash >>= 8) bytes += static_cast<char>(hash);
  return bytes;
}

Json position_json(const Position& position) {
  Json json = Json::array({position.rank ? json_number(*position.rank) : Json(), position.previous,
                           position.is_end ? Json(false) : position.next});
  if (position.has_skipped) json.push_back(true);
  return json;
}

std::optional<Position> read_position(const Json& json) {
  if (!json.is_array() || json.size() < 3) return {};
  Position position{.rank = {}, .previous = json[1], .is_end = json[2].is_boolean()};
  position.has_skipped = json.size() > 3;
  if (!position.is_end) position.next = json[2];
  if (json[0].is_number()) position.rank = json[0].get<double>();
  if (std::abs(position.rank.value_or(0)) > highest_rank) return {};
  return position;
}

}  // namespace

std::string write_cursor(const Cursor& cursor, std::string_view query) {
  Json json = Json::array({cursor.owner, position_json(cursor.after)});
  for (const Position& position : cursor.before) json.push_back(position_json(position));
  return seal_cursor(dump(json), query);
}

std::string seal_cursor(std::string_view payload, std::string_view query) {
  std::string text = regroup(concat({seal(query, payload), payload}), 8, 6);
  for (char& digit : text) digit = base64_digits[static_cast<std::size_t>(digit)];
  return text;
}

std::optional<Cursor> read_cursor(std::string_view text, std::string_view query,
                                  std::size_t nodes) {
  std::string digits;
  for (const char c : text) {
    const std::size_t digit = base64_digits.find(c);
    if (digit == std::string_view::npos) return {};
    digits += static_cast<char>(digit);
  }
  const std::string bytes = regroup(digits, 6, 8);
  const std::string payload = bytes.substr(std::min(seal_bytes, bytes.size()));
  if (!bytes.starts_with(seal(query, payload))) return {};
  auto json = parse_json(payload, {}, {});
  if (!json || !json->is_array() || json->size() != nodes + 2) return {};
  const Json& owner = (*json)[0];
  if (!owner.is_number_unsigned() || owner >= nodes) return {};

  Cursor cursor{.owner = owner.get<std::size_t>()};
  for (std::size_t i = 1; i < json->size(); ++i) {
    auto position = read_position((*json)[i]);
    if (!position) return {};
    (i == 1 ? cursor.after : cursor.before.emplace_back()) = std::move(*position);
  }
  return cursor;
}

}  // namespace crosstally
