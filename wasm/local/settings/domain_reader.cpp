// Reads a domain. The federation does so too, to refuse a faulty one before any file is fetched.
#include "crosstally/json/parse.hpp"
#include "crosstally/local/domain.hpp"
#include "crosstally/local/limits.hpp"

namespace crosstally::local {
namespace {

void declare(Domain& domain, const std::string& name, const Input& type) {
  const std::string type_text = type.text();
  // Lists of objects are flattened, so a parent needs no declaration.
  if (type_text == "object" || type_text == "nested") return;
  auto field = field_of_type(name, type_text);
  if (!field) {
    return type.reject(concat({"has the unknown type ", quote(type_text),
                               ". The types are keyword, text, boolean, number and date."}));
  }
  if (field->storage == Storage::float32) field->storage = Storage::float64;
  domain.declared.insert_or_assign(name, std::move(*field));
}

Target read_reference(Domain& domain, const std::string& path, const Input& input) {
  input.allow_only({"key", "fields", "entity", "id"});
  if (path.empty()) input.reject("needs a name.");
  Target reference{.entity = input["entity"].text_or(path),
                   .id = input["id"].text_or("id"),
                   .path = path,
                   .key = input["key"].text()};
  const Input fields = input["fields"];
  if (fields.json().is_object()) {
    for (const auto& [name, type] : fields.members()) {
      declare(domain, reference.fields.emplace_back(concat({path, ".", name})), type);
    }
  } else {
    for (const auto& name : fields.texts()) reference.fields.push_back(concat({path, ".", name}));
  }
  sort_unique(reference.fields);
  if (reference.fields.empty()) fields.expected("a list of the fields to copy");
  return reference;
}

// Keys are matched to ids as text, and must not change when references do.
void check_references(const Domain& domain, const Input& references) {
  Strings copied;
  for (const Target& target : domain.targets) {
    for (const std::string& name : target.fields) {
      if (is_among(name, copied) || name == domain.targets[0].id) {
        references[target.path].reject(concat({"would overwrite the field ", quote(name), "."}));
      }
      if (copied.size() <= most::fields) copied.push_back(name);
    }
  }
  if (copied.size() > most::fields || domain.declared.size() > most::fields) {
    references.reject(concat(
        {"and domain.fields may each name ", format_count(most::fields), " fields at most."}));
  }
  for (const Target& target : domain.targets) {
    if (!target.is_reference()) continue;
    const Input key = references[target.path]["key"];
    if (is_among(target.key, copied)) key.reject("is itself copied from a reference.");
    const auto declared = domain.declared.find(target.key);
    if (declared != domain.declared.end() && declared->second.type != FieldType::keyword &&
        declared->second.type != FieldType::number) {
      key.reject("must name a keyword or a number.");
    }
  }
}

void read_date_units(Domain& domain, const Input& units) {
  // In the order of TimeUnit.
  const Strings names = {"days", "seconds", "milliseconds", "microseconds", "nanoseconds"};
  for (const auto& [field, unit] : units.members()) {
    const auto declared = domain.declared.find(field);
    if (declared == domain.declared.end() || declared->second.type != FieldType::date) {
      unit.reject("names no field that the domain declares as a date.");
    }
    const auto name = std::ranges::find(names, unit.text());
    if (name == names.end())
      return unit.reject(concat({"must be one of ", join(names, ", "), "."}));
    domain.event_date_units[field] = static_cast<TimeUnit>(name - names.begin());
  }
}

}  // namespace

Domain read_domain(const Input& input) {
  input.allow_only(
      {"index", "entity", "id", "fields", "references", "eventDateUnits", "permissions"});

  Domain domain{.index = input["index"].text_or("local"),
                .permissions = input["permissions"].texts()};
  domain.ignores_ids = input["id"].json() == false;
  domain.requires_ids = input["id"] && !domain.ignores_ids;
  domain.targets.push_back({.entity = input["entity"].text_or(domain.index),
                            .id = domain.requires_ids ? input["id"].text() : "id"});
  for (const auto& [name, type] : input["fields"].members()) declare(domain, name, type);
  const auto references = input["references"].members();
  if (references.size() > most::references) {
    input["references"].reject(
        concat({"passes the limit of ", format_count(most::references), "."}));
  } else {
    for (const auto& [path, reference] : references) {
      domain.targets.push_back(read_reference(domain, path, reference));
    }
  }
  check_references(domain, input["references"]);
  read_date_units(domain, input["eventDateUnits"]);
  return domain;
}

Result<Domain> read_domain(std::string_view json) {
  auto parsed = parse_json(json, reason::invalid_config, "The domain");
  if (!parsed) return parsed.error();
  Complaint complaint{reason::invalid_config};
  Domain domain = read_domain(Input(*parsed, "domain", complaint));
  if (complaint.first) return *complaint.first;
  return domain;
}

}  // namespace crosstally::local
