#include "crosstally/plan/hits.hpp"

#include <array>

namespace crosstally {

Filter text_leaf(std::string_view field, const TextTerm& term) {
  const char match = static_cast<char>('0' + static_cast<int>(term.match));
  return leaf(Op::text, field, {concat({{&match, 1}, term.text})});
}

TextTerm text_term(const Filter& text) {
  const std::string_view value = text.values[0];
  return {static_cast<Match>(value[0] - '0'), value.substr(1)};
}

bool is_text_leaf(const Filter& text) {
  if (text.values.empty() || text.values[0].empty()) return false;
  return has("0123", text.values[0].substr(0, 1)) &&
         text.values[0].size() <= limits::text_bytes + 1;
}

std::string_view match_name(Match match) {
  constexpr auto names = std::to_array<std::string_view>({"word", "phrase", "prefix", "fuzzy"});
  return names[static_cast<std::size_t>(match)];
}

Json to_json(const HitsSpec& spec) {
  Json json = json_object("sort", Json::array());
  for (const SortKey& key : spec.sort) {
    Json entry = json_object("field", key.field.name);
    entry["descending"] = key.descending;
    json["sort"].push_back(std::move(entry));
  }
  json["reverse"] = spec.reverse;
  if (!spec.after.is_null()) json["after"] = spec.after;
  json["offset"] = spec.offset;
  json["limit"] = spec.limit;
  Json& fields = json["fields"] = Json::array();
  for (const Field& field : spec.fields) fields.push_back(field.name);
  json["highlight"] = spec.highlight;
  if (spec.paths) json["paths"] = true;
  if (!spec.native.is_null()) json["native"] = spec.native;
  return json;
}

}  // namespace crosstally
