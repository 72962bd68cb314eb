// The indices behind a pattern may disagree on a field. It is left out unless they agree on our
// type, and on which of its parents are nested.
#include "crosstally/base/written_index.hpp"
#include "crosstally/kinds/opensearch/protocol.hpp"

namespace crosstally::opensearch {
namespace {

using written_index::twin_prefix;
using written_index::varied_prefix;

// `types` holds a member for each type that the field has in some index.
std::optional<Field> agreed_field(Value types) {
  std::optional<Field> agreed;
  for (const Value type : types) {
    auto field = field_of_type(types.name(), type.name());
    if (!field || type["metadata_field"].is_true() || types.name() == "_doc_count") return {};
    field->is_indexed = type["searchable"].is_true() && (!agreed || agreed->is_indexed);
    // OpenSearch lists the index's name as the value of a constant. Elasticsearch, which lists it
    // rightly, calls it a keyword.
    if (!type["aggregatable"].is_true() || type.name() == "constant_keyword") {
      if (field->is_numeric() || !type["searchable"].is_true()) return {};
      field->type = FieldType::text;
    }
    if (agreed && agreed->type != field->type) return {};
    if (agreed && agreed->storage != field->storage) field->storage = Storage::unknown;
    agreed = std::move(field);
  }
  return agreed;
}

}  // namespace

Schema read_fields(Value fields, Value indices) {
  const bool is_one_index = indices.first() && ++indices.begin() == indices.end();
  Schema schema;
  for (const Value types : fields) {
    if (types["nested"]) schema.declare(types.name(), "nested");
    if (types.name().starts_with(twin_prefix) || types.name().starts_with(varied_prefix)) continue;
    if (auto field = agreed_field(types)) schema.add(std::move(*field));
  }
  for (const Value types : fields) {
    if (types.name().starts_with(varied_prefix)) {
      const std::string_view name = types.name().substr(varied_prefix.size());
      const std::string canonical = canonical_name(name);
      // Another index may hold the field without a twin, and its values would count as missing.
      if (!is_one_index) schema.fields().erase(canonical);
      if (schema.find(canonical)) schema.replace(canonical, {.name = concat({twin_prefix, name})});
    }
    if (!types["nested"] || !types["object"]) continue;
    const std::string parent = canonical_name(types.name());
    Schema::Fields& all = schema.fields();
    // The names that start with the parent's and a dot: '/' is the next character.
    all.erase(all.lower_bound(parent + '.'), all.lower_bound(parent + '/'));
  }
  return schema;
}

}  // namespace crosstally::opensearch
