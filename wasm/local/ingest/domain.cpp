#include "crosstally/local/domain.hpp"

namespace crosstally::local {
std::string loose_name(std::string_view name) {
  std::string loose = fold_case(name);
  std::erase_if(loose, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
  return loose;
}

Catalog::Catalog(Domain domain) : domain_(std::move(domain)), fields_(domain_.declared) {
  const std::string& id = domain_.targets[0].id;
  if (domain_.requires_ids || (!domain_.ignores_ids && find(id) != nullptr)) learn_id_field(id);
  for (const Target& target : domain_.targets) {
    if (target.is_reference()) fields_.try_emplace(target.key, Field{.name = target.key});
    for (const std::string& name : target.fields) {
      fields_.try_emplace(name, Field{.name = name, .guessed = true});
    }
  }
}

const Field* Catalog::find(std::string_view name) const {
  const auto found = fields_.find(name);
  return found == fields_.end() ? nullptr : &found->second;
}

bool Catalog::is_settled(std::string_view name) const {
  const Field* known = find(name);
  return known != nullptr && !known->guessed && !provisional_.contains(name);
}

bool Catalog::learn(const Field& field, bool provisional) {
  if (provisional && !is_settled(field.name)) provisional_.insert(field.name);
  const Field* known = find(field.name);
  const bool is_news = known == nullptr || *known != field;
  if (is_news) fields_.insert_or_assign(field.name, field);
  return is_news;
}

void Catalog::adopt(const Field& field, bool provisional) {
  fields_.insert_or_assign(field.name, field);
  provisional_.erase(field.name);
  if (provisional) provisional_.insert(field.name);
}

void Catalog::learn_id_field(std::string_view name) {
  id_field_ = name;
  fields_.try_emplace(id_field_, Field{.name = id_field_});
}

std::string Catalog::types_json() const {
  Json types = Json::object();
  for (const auto& [name, field] : fields_) {
    types[name] = field.is_integral() ? "long" : type_name(field.type);
  }
  return dump(types);
}

}  // namespace crosstally::local
