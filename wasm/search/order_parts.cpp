#include "crosstally/search/order_parts.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/base/sort.hpp"

namespace crosstally {
namespace {

// A list sorts before any text, so the dictionary's values come first, in its order.
Json key_of_value(const std::string& value, const DictionaryEntry* entry) {
  const auto position = entry ? entry->position_of(value) : std::nullopt;
  return position ? Json::array({*position, value}) : Json(value);
}

// The parts by one key. A record with several values goes with the first of them.
std::vector<OrderPart> parts_by(const OrderKey& key, const Strings& values,
                                const NodeConfig& node) {
  const std::string name = canonical_name(key.field);
  const DictionaryEntry* entry = node.dictionary ? node.dictionary->find(name) : nullptr;
  std::vector<Json> keys;
  for (const std::string& value : values) keys.push_back(key_of_value(value, entry));
  heap_sort(keys);
  if (key.descending) std::ranges::reverse(keys);

  std::vector<OrderPart> parts;
  Filter earlier = leaf(Op::terms, key.field);
  const bool is_single_valued = is_among(name, node.single_valued);
  for (const Json& fixed : keys) {
    const auto value = value_of_key(fixed).get<std::string>();
    const Filter own = leaf(Op::terms, key.field, {value});
    parts.push_back(
        {is_single_valued ? own : both(own, negate(earlier)), own, {fixed}, parts.size()});
    earlier.values.push_back(value);
  }
  const Filter missing = leaf(Op::missing, key.field);
  const Filter others = both(negate(missing), negate(earlier));
  parts.push_back({others, others, {std::nullopt}, std::nullopt});
  parts.push_back({both(missing, negate(earlier)), missing, {Json()}, parts.size()});
  return parts;
}

}  // namespace

std::vector<OrderPart> order_parts(const SearchRequest& request, const NodeConfig& node) {
  std::vector<OrderPart> parts(1);
  for (const OrderKey& key : request.order) {
    // No two hits of a node have one rank, so later keys do not order them.
    const Mapping* mapping =
        request.fuses_ranks ? nullptr : node.mapping_of(canonical_name(key.field));
    if (!mapping || mapping->codes().empty()) {
      for (OrderPart& part : parts) part.keys.emplace_back();
      continue;
    }
    const Strings values = mapping->values();
    if (parts.size() * (values.size() + 2) > limits::order_parts) return {};
    const std::vector<OrderPart> pieces = parts_by(key, values, node);
    for (const OrderPart& whole : std::exchange(parts, {})) {
      for (const OrderPart& piece : pieces) {
        OrderPart& part = parts.emplace_back(
            OrderPart{both(whole.filter, piece.filter), both(whole.rough, piece.rough), whole.keys,
                      whole.keys.empty() ? piece.turn : whole.turn});
        part.keys.push_back(piece.keys[0]);
      }
    }
  }
  return parts;
}

Json value_of_key(Json key) { return key.is_array() ? std::move(key[1]) : std::move(key); }

}  // namespace crosstally
