#include "crosstally/local/opensearch_fields.hpp"

#include "crosstally/base/written_index.hpp"
#include "crosstally/local/opensearch_mapping.hpp"

namespace crosstally::local {
namespace {

std::string varied_mark_of(std::string_view name) {
  return concat({written_index::varied_prefix, name});
}

std::string_view mapped_type(const Field& field, bool is_declared) {
  if (field.type != FieldType::number) return type_name(field.type);
  // An inferred number may yet get a fraction, and a mapping cannot change.
  return field.is_integral() && is_declared ? "long" : "double";
}

Json keywords_of(const Json& value) {
  if (!value.is_array()) return keyword_of(value);
  Json keywords = Json::array();
  for (const Json& item : value) keywords.push_back(keyword_of(item));
  return keywords;
}

}  // namespace

bool is_reserved(std::string_view name) {
  const std::string dotted = concat({name, "."});
  return dotted.starts_with(concat({links_member, "."})) ||
         dotted.starts_with(concat({written_index::state_field, "."})) ||
         dotted.starts_with(written_index::twin_prefix) ||
         dotted.starts_with(written_index::varied_prefix);
}

std::string twin_of(std::string_view name) { return concat({written_index::twin_prefix, name}); }

std::string keyword_of(const Json& scalar) {
  return scalar.is_number()   ? format_number(scalar.get<double>())
         : scalar.is_string() ? scalar.get<std::string>()
                              : dump(scalar);
}

std::string_view MappedFields::type_of(std::string_view name) const {
  const auto found = types_.find(name);
  return found == types_.end() ? std::string_view() : found->second;
}

bool MappedFields::has_twin(std::string_view name) const {
  return type_of(twin_of(name)) == "keyword";
}

bool MappedFields::has_varied(std::string_view name) const {
  return types_.contains(varied_mark_of(name));
}

void MappedFields::read_properties(const Json& parent, const std::string& prefix) {
  for (const auto& [name, mapping] : member(parent, "properties").items()) {
    read_properties(mapping, prefix + name + ".");
    const Json& type = member(mapping, "type");
    if (type.is_string()) types_[prefix + name] = type.get<std::string>();
  }
}

MaybeProblem MappedFields::reconcile(const Field& mapped, Catalog& catalog) const {
  const std::string& name = mapped.name;
  const FieldType type = has_varied(name) ? FieldType::keyword : mapped.type;
  const Field* known = catalog.find(name);
  const bool is_new = known == nullptr || known->guessed;
  const bool differs = !is_new && known->type != type;
  if (catalog.domain().declared.contains(name)) {
    if (!differs) return {};
    return Problem{
        reason::invalid_config,
        concat({"The domain makes ", quote(name), " a ", type_name(known->type),
                ", but the index holds it as a ", type_name(type), ". Write to a new index."})};
  }
  const bool is_open = has_twin(name);
  Field field = is_new || differs ? Field{.name = name, .type = type} : *known;
  if (differs && is_open) field.type = FieldType::keyword;
  catalog.adopt(field, is_open);
  if (!differs || is_open) return {};
  return Problem{write_failed, concat({"Another writer has made ", quote(name), " a ",
                                       type_name(type), ". Repeat the call."})};
}

MaybeProblem MappedFields::learn(const Json& mappings, Catalog& catalog) {
  if (member(member(mappings, "properties"), links_member).is_null()) {
    return Problem{reason::invalid_config,
                   concat({"The index ", quote(catalog.domain().index),
                           " exists, and was not made by this writer. Choose another name."})};
  }
  read_properties(mappings, "");
  const Json& state = member(member(mappings, "properties"), written_index::state_field);
  says_refused_ = member(member(state, "meta"), written_index::refused_key) == "true";
  MaybeProblem first;
  for (const auto& [name, type] : types_) {
    const auto mapped = field_of_type(name, type);
    if (!mapped || is_reserved(name)) continue;
    MaybeProblem fault = reconcile(*mapped, catalog);
    if (!first) first = std::move(fault);
  }
  return first;
}

Json MappedFields::lacking(const Catalog& catalog) const {
  Json properties = Json::object();
  for (const auto& [name, field] : catalog.fields()) {
    if (field.guessed) continue;
    const std::string_view held = type_of(name);
    if (!held.empty()) {
      if (field.type == FieldType::keyword && held != "keyword" && has_twin(name) &&
          !has_varied(name)) {
        properties[varied_mark_of(name)]["type"] = "keyword";
      }
      continue;
    }
    const bool is_declared = catalog.domain().declared.contains(name);
    properties[name]["type"] = mapped_type(field, is_declared);
    if (!catalog.is_settled(name) && field.type != FieldType::date) {
      properties[twin_of(name)]["type"] = "keyword";
    } else if (!is_declared && field.type != FieldType::keyword) {
      // Taking the name keeps another writer from adding a twin that a file's rows would lack.
      properties[twin_of(name)]["type"] = "binary";
    }
  }
  return properties;
}

bool MappedFields::covers(const Json& data) const {
  for (const auto& [name, value] : data.items()) {
    if (!types_.contains(name)) return false;
  }
  return true;
}

Json MappedFields::stored(const Json& data) const {
  Json values = Json::object();
  for (const auto& [name, value] : data.items()) {
    const std::string_view type = type_of(name);
    if (type == "keyword") {
      values[name] = keywords_of(value);
    } else if (!has_twin(name)) {
      values[name] = value;
    } else {
      values[twin_of(name)] = keywords_of(value);
      // The values of one list are all of one type.
      const Json& sample = value.is_array() && !value.empty() ? value.front() : value;
      if (type == "boolean" ? sample.is_boolean() : sample.is_number()) values[name] = value;
    }
  }
  return values;
}

}  // namespace crosstally::local
