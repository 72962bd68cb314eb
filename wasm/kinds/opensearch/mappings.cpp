// What only the mappings tell: which values an index skips or changes, and what an alias covers.
#include <map>

#include "crosstally/kinds/hit_reading.hpp"
#include "crosstally/kinds/opensearch/discovery.hpp"

namespace crosstally::opensearch {
namespace {

// A whole mapping can be very large, so the server is asked for these parameters alone.
constexpr std::string_view field_parameters =
    "**.ignore_above,**.ignore_malformed,**.normalizer,**.scaling_factor,**.path,**.inference_id";

// One index's parameters, by the full name of a field or object.
using Parameters = std::map<std::string, Value, std::less<>>;

// Settings are strings, and parameters are booleans.
bool is_set(Value flag) { return flag.text() == "true"; }

void collect_parameters(Value mapping, const std::string& name, Parameters& parameters) {
  parameters.emplace(name, mapping);
  for (const Value children : {mapping["properties"], mapping["fields"]}) {
    for (const Value child : children) {
      collect_parameters(child, concat({name, name.empty() ? "" : ".", child.name()}), parameters);
    }
  }
}

Value parameters_of(std::string_view name, const Parameters& parameters) {
  const auto found = parameters.find(name);
  return found == parameters.end() ? Value() : found->second;
}

// Whether a record with a value of this field would have had it mapped, or been refused.
bool maps_new_field(std::string_view name, const Parameters& parameters) {
  std::string_view dynamic;
  do {
    name = parent_name(name);
    const Value object = parameters_of(name, parameters);
    if (object["enabled"].text() == "false") return false;
    if (dynamic.empty()) dynamic = object["dynamic"].text();
  } while (!name.empty());
  return !dynamic.starts_with("false");
}

void limit_length(Field& field, Value ignore_above) {
  const auto limit = parse_count(ignore_above.text());
  if (!limit || field.type != FieldType::keyword || *limit >= INT32_MAX) return;
  std::size_t& shortest = edit_notes(field).ignore_above;
  const auto length = static_cast<std::size_t>(std::max<Count>(*limit, 1));
  shortest = shortest == 0 ? length : std::min(shortest, length);
}

// Gathers the indices' parameters in the fields' notes.
class MappingNotes {
 public:
  explicit MappingNotes(Schema& schema) : schema_(schema) {}

  void read_index(std::string_view index, const Parameters& parameters, Value settings) {
    // The modes for logs and time series skip malformed values by default.
    const bool skips_malformed =
        is_set(settings["mapping"]["ignore_malformed"]) || settings["mode"];
    for (auto& [canonical, field] : schema_.fields()) {
      if (std::ranges::binary_search(notes_of(field).unmapped_in, index)) continue;
      const std::string_view target = parameters_of(field.name, parameters)["path"].text();
      const std::string_view name = target.empty() ? field.name : target;
      Seen& seen = seen_[canonical];
      if (!is_among(name, seen.names)) seen.names.emplace_back(name);

      const Value own = parameters_of(name, parameters);
      limit_length(field,
                   own["ignore_above"] ? own["ignore_above"] : settings["mapping"]["ignore_above"]);
      FieldNotes& notes = edit_notes(field);
      notes.has_normalizer |= own["normalizer"].is_string();
      seen.skips_values |= notes.ignore_above > 0 || is_set(own["ignore_malformed"]) ||
                           (skips_malformed && field.type != FieldType::keyword);
      // A semantic_text is listed as text, but finds records by meaning and refuses phrases.
      seen.is_unusable |= own["inference_id"].is_string();
      if (const auto factor = own["scaling_factor"].number(); factor > 0) {
        seen.is_unusable |= notes.scaling_factor > 0 && notes.scaling_factor != *factor;
        notes.scaling_factor = *factor;
      }
    }
  }

  // `knows_settings` says that the settings of every index were read.
  void finish(bool knows_settings) {
    for (auto& [canonical, seen] : seen_) {
      Field& field = *schema_.find_to_amend(canonical);
      FieldNotes& notes = edit_notes(field);
      if (seen.names.size() == 1 && seen.names[0] != field.name) notes.target = seen.names[0];
      const bool skips_none = knows_settings && !seen.skips_values;
      notes.ignored_as = skips_none ? Strings() : std::move(seen.names);
      if (seen.is_unusable) schema_.fields().erase(canonical);
    }
  }

 private:
  struct Seen {
    Strings names;  // of the field itself, or of what it is an alias of
    bool skips_values = false;
    bool is_unusable = false;
  };

  Schema& schema_;
  std::map<std::string, Seen> seen_;
};

Strings subsets_of(std::string_view index, Value aliases, std::string_view expression) {
  if (is_named_by(expression, index)) return {};
  Strings subsets;
  for (const Value alias : aliases) {
    if (!is_named_by(expression, alias.name())) continue;
    if (!alias["filter"] && !alias["search_routing"]) return {};
    subsets.push_back(concat({dump(to_json(alias["filter"])), alias["search_routing"].text()}));
  }
  return subsets;
}

}  // namespace

std::string definitions_filter() {
  return concat(
      {"*.aliases,*.settings.index.uuid,*.settings.index.mode,*.settings.index.mapping,"
       "**.dynamic,**.enabled,",
       field_parameters});
}

void read_definitions(Value body, std::string_view expression, Schema& schema) {
  MappingNotes mappings(schema);
  Members definitions(body);
  bool knows_all = true;
  for (IndexNotes& index : schema.notes().edit<SchemaNotes>().indices) {
    const Value definition = definitions[index.name];
    const Value settings = definition["settings"]["index"];
    // An index of a remote cluster has no definition here.
    knows_all &= settings.is_object();
    if (!settings.is_object()) continue;
    index.uuid = settings["uuid"].text();
    index.subsets = subsets_of(index.name, definition["aliases"], expression);

    Parameters parameters;
    collect_parameters(definition["mappings"], "", parameters);
    mappings.read_index(index.name, parameters, settings);
    for (auto& [canonical, field] : schema.fields()) {
      Strings& unmapped = edit_notes(field).unmapped_in;
      const auto found = std::ranges::lower_bound(unmapped, index.name);
      if (found == unmapped.end() || *found != index.name) continue;
      if (maps_new_field(field.name, parameters)) unmapped.erase(found);
    }
  }
  mappings.finish(knows_all);
}

std::string field_mappings_filter() { return std::string(field_parameters); }

void read_field_mappings(Value body, Schema& schema) {
  MappingNotes mappings(schema);
  Members indices(body);
  for (const IndexNotes& index : schema.notes().read<SchemaNotes>().indices) {
    Parameters parameters;
    for (const Value field : indices[index.name]["mappings"]) {
      parameters.emplace(field.name(), field["mapping"].first());
    }
    mappings.read_index(index.name, parameters, Value());
  }
  mappings.finish(false);
}

}  // namespace crosstally::opensearch
