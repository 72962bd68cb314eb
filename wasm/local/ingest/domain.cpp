#include "crosstally/local/domain.hpp"

namespace crosstally::local {
std::string loose_name(std::string_view name) {
  std::string loose;
  bool is_after_separator = false;
  for (const char c : fold_case(name)) {
    const bool is_separator = c == ' ' || c == '_' || c == '-' || c == '.';
    // q1_1 is not q11.
    if (is_after_separator && is_digit(c) && !loose.empty() && is_digit(loose.back())) loose += '_';
    if (!is_separator) loose += c;
    is_after_separator = is_separator;
  }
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

std::string Catalog::discovery_json() const {
  Json discovery = json_object("fields", Json::object());
  for (const auto& [name, field] : fields_) {
    discovery["fields"][name] = field.is_integral() ? "long" : type_name(field.type);
    if (field.guessed) discovery["empty"].push_back(name);
    if (!field.near_miss) continue;
    Json& near_miss = discovery["nearMisses"][name];
    near_miss["type"] = type_name(field.near_miss->type);
    near_miss["cause"] = field.near_miss->cause;
  }
  return dump(discovery);
}

}  // namespace crosstally::local
