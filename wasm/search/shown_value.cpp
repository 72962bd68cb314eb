#include "crosstally/search/shown_value.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"

namespace crosstally {
namespace {

// The stored value as a facet would list it.
std::string bucket_key(const Json& stored, const NodeField& field) {
  if (stored.is_number_float()) return format_number(stored.get<double>());
  if (!stored.is_string()) return dump(stored);
  const auto& text = stored.get_ref<const std::string&>();
  const auto span = field.type == FieldType::date ? parse_date(text) : std::nullopt;
  return span ? format_number(span->first) : text;
}

Json shown_list(Json stored, const NodeField& field) {
  Json shown = Json::array();
  for (Json& item : stored) {
    const bool was_null = item.is_null();
    Json value = shown_value(std::move(item), field);
    if (was_null || !value.is_null()) shown.push_back(std::move(value));
  }
  return shown.empty() && !stored.empty() ? Json() : shown;
}

}  // namespace

Json shown_value(Json stored, const NodeField& field) {
  if (stored.is_array()) return shown_list(std::move(stored), field);
  if (stored.is_number_integer() &&
      std::abs(stored.get<double>()) > static_cast<double>(limits::count)) {
    stored = dump(stored);
  }
  if (!field.mapping || stored.is_null() || stored.is_object()) return stored;
  const std::string key = bucket_key(stored, field);
  const auto value = field.to_network(key);
  if (!value) return {};
  if (!field.changes_values() || (field.type == FieldType::date && *value == key)) return stored;
  if (const auto number = field.renames ? std::nullopt : parse_number(*value))
    return json_number(*number);
  const bool is_boolean =
      field.mapped_type() == FieldType::boolean && (value == "true" || value == "false");
  return is_boolean ? Json(value == "true") : Json(*value);
}

}  // namespace crosstally
