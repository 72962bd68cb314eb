#include "crosstally/kinds/arranger/discovery.hpp"

#include "crosstally/kinds/arranger/hits_query.hpp"
#include "crosstally/kinds/arranger/notes.hpp"

namespace crosstally::arranger {
namespace {

// Finding a name's parents takes the square of its length.
constexpr std::size_t longest_name = 1'000;

// The notes of the new field. Null for a parent, or a type that cannot be counted.
FieldNotes* declare_field(std::string_view name, std::string_view type, Schema& schema) {
  schema.declare(name, type);
  Field* field = schema.find_to_amend(canonical_name(name));
  if (!field) return nullptr;
  edit_notes(*field).is_scaled = type == "scaled_float";
  return &edit_notes(*field);
}

Schema read_configs(Value configs) {
  Schema schema;
  for (const Value field : configs["extended"]) {
    if (!field["fieldName"].is_string()) continue;
    FieldNotes* notes = declare_field(field["fieldName"].text(), field["type"].text(), schema);
    if (notes) notes->is_marked_list = field["isArray"].is_true();
  }
  const Count window = configs["table"]["maxResultsWindow"].count().value_or(page_limit);
  edit_notes(schema).results_window = static_cast<std::size_t>(std::min<Count>(window, page_limit));
  return schema;
}

void read_properties(Value properties, const std::string& parent, Schema& schema) {
  for (const Value property : properties) {
    const std::string name = concat({parent, property.name()});
    // A hit's `id` is always its `_id`, and later versions hide the field for that reason.
    if (name.empty() || name == "id" || name.size() > longest_name) continue;
    FieldNotes* notes = declare_field(name, property["type"].text(), schema);
    if (notes && property["ignore_above"]) notes->long_values = LongValues::may_be_skipped;
    read_properties(property["properties"], name + '.', schema);
  }
}

Schema read_mapping(Value properties) {
  Schema schema;
  read_properties(properties, "", schema);
  edit_notes(schema).version = Version::two;
  return schema;
}

Schema read_introspection(Value fields) {
  Schema schema;
  for (const Value field : fields) {
    const std::string_view type = field["type"]["name"].text();
    if (type != "Aggregations" && type != "NumericAggregations") continue;
    const std::string name = canonical_name(field["name"].text());
    if (name.size() > longest_name) continue;
    schema.add({.name = name,
                .type = type == "Aggregations" ? FieldType::keyword : FieldType::number,
                .maybe_nested = has(name, "."),
                .guessed = true});
  }
  // Objects are listed beside their own fields.
  Strings parents;
  for (const auto& [name, field] : schema.fields()) {
    for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
      const std::string_view parent = std::string_view(name).substr(0, dot);
      if (schema.find(parent)) parents.emplace_back(parent);
    }
  }
  for (const std::string& parent : parents) schema.fields().erase(parent);
  return schema;
}

}  // namespace

std::string discovery_query(Route route, std::string_view document_type) {
  if (route == Route::introspection) {
    return concat({"{__type(name:\"", document_type, "Aggregations\"){fields{name type{name}}}}"});
  }
  // Only Arranger 2 has `extended` here, so only it answers the second route.
  return concat({"{", document_type,
                 route == Route::configs ? "{configs{extended table{maxResultsWindow}}}}"
                                         : "{mapping extended(fields:[])}}"});
}

Schema read_fields(Route route, Value data, std::string_view document_type) {
  Schema schema = route == Route::configs   ? read_configs(data[document_type]["configs"])
                  : route == Route::mapping ? read_mapping(data[document_type]["mapping"])
                                            : read_introspection(data["__type"]["fields"]);
  edit_notes(schema).is_discovered = true;
  return schema;
}

}  // namespace crosstally::arranger
