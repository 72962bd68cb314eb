#include "crosstally/search/cursor.hpp"

// Without exceptions, Boost's iterators need this header and do not include it.
#include <boost/throw_exception.hpp>
// This comment keeps the formatter from sorting it after them.
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/hash2/fnv1a.hpp>
#include <cmath>

#include "crosstally/base/text.hpp"
#include "crosstally/json/parse.hpp"

namespace crosstally {
namespace {

constexpr std::size_t checksum_bytes = 8;
constexpr double highest_rank = 0x1p31;

namespace iterators = boost::archive::iterators;

// Base64 with - and _ for + and /, and no padding.
std::string to_base64url(std::string_view bytes) {
  using Digits =
      iterators::base64_from_binary<iterators::transform_width<std::string_view::iterator, 6, 8>>;
  const std::string text(Digits(bytes.begin()), Digits(bytes.end()));
  return replace_all(replace_all(text, "+", "-"), "/", "_");
}

// Empty for text that is not base64url.
std::string from_base64url(std::string_view text) {
  const auto is_base64url = [](char c) {
    return is_letter(c) || is_digit(c) || has("-_", {&c, 1});
  };
  if (!std::ranges::all_of(text, is_base64url)) return {};
  using Bytes = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  const std::string digits = replace_all(replace_all(text, "-", "+"), "_", "/");
  std::string bytes;
  std::copy_n(Bytes(digits.data()), digits.size() * 6 / 8, std::back_inserter(bytes));
  return bytes;
}

// FNV-1a, which unlike std::hash is the same in every build. It only catches a cursor that is
// damaged or of another query. A forged one does no harm: what it holds reaches a node as values,
// under the query's own filter.
std::string checksum(std::string_view query, std::string_view payload) {
  boost::hash2::fnv1a_64 hasher;
  hasher.update(query.data(), query.size());
  hasher.update(payload.data(), payload.size());
  std::uint64_t hash = hasher.result();
  std::string bytes;
  for (; bytes.size() < checksum_bytes; hash >>= 8) bytes += static_cast<char>(hash);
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

void CursorWriter::set_before(std::size_t node, const Position& position) {
  before_[node] = dump(position_json(position));
}

std::string CursorWriter::write(std::size_t owner, const Position& after) const {
  const std::string own = concat({format_count(owner), ",", dump(position_json(after))});
  return encode_cursor(concat({"[", own, ",", join(before_, ","), "]"}), query_);
}

std::string encode_cursor(std::string_view payload, std::string_view query) {
  return to_base64url(concat({checksum(query, payload), payload}));
}

std::optional<Cursor> read_cursor(std::string_view text, std::string_view query,
                                  std::size_t nodes) {
  const std::string bytes = from_base64url(text);
  const std::string payload = bytes.substr(std::min(checksum_bytes, bytes.size()));
  if (!bytes.starts_with(checksum(query, payload))) return {};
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
