#include "crosstally/translate/vocabulary.hpp"

#include <bit>

#include "crosstally/config/node_reader.hpp"

namespace crosstally {
namespace {

constexpr unsigned bit(FieldType type) { return 1U << static_cast<unsigned>(type); }

}  // namespace

void NetworkType::add(FieldType type, bool guessed) { (guessed ? guessed_ : sure_) |= bit(type); }

void NetworkType::add_unsettled(FieldType likely) { likely_ |= bit(likely); }

unsigned NetworkType::types() const {
  unsigned guesses = guessed_;
  if ((sure_ & bit(FieldType::date)) != 0) guesses &= ~bit(FieldType::number);
  if ((sure_ & (bit(FieldType::boolean) | bit(FieldType::text))) != 0) {
    guesses &= ~bit(FieldType::keyword);
  }
  return sure_ | guesses;
}

bool NetworkType::has_conflict() const { return std::popcount(types()) > 1; }

FieldType NetworkType::type() const {
  if (std::popcount(types()) != 1) return FieldType::keyword;
  return static_cast<FieldType>(std::countr_zero(types()));
}

std::optional<FieldType> NetworkType::numeric() const {
  for (const FieldType type : {FieldType::number, FieldType::date}) {
    if (((types() != 0 ? types() : likely_) & bit(type)) != 0) return type;
  }
  return {};
}

Vocabulary Vocabulary::unmapped() const {
  Vocabulary plain = *this;
  plain.types_ = nullptr;
  return plain;
}

const Field* Vocabulary::stored(std::string_view name) const {
  if (!types_) return schema_->find(name);
  const auto mapped = node_->node_names.find(name);
  if (mapped != node_->node_names.end()) return schema_->find(mapped->second);
  return node_->network_names.contains(name) ? nullptr : schema_->find(name);
}

// The name under which this node has a field. People type the headers of files, so there a name
// also finds the one field that is written nearly so.
std::string Vocabulary::own_name(std::string_view name) const {
  if (stored(name)) return std::string(name);
  std::string canonical = canonical_name(name);
  if (node_->kind_name != local_kind || stored(canonical)) return canonical;
  const std::string folded = folded_name(name);
  Strings alike;
  for (const auto& [other, field] : schema_->fields()) {
    if (other.size() == canonical.size() && folded_name(other) == folded) alike.push_back(other);
  }
  return alike.size() == 1 ? alike[0] : canonical;
}

const NameMap* Vocabulary::value_map_of(const std::string& own) const {
  const auto exact = node_->value_maps.find(own);
  if (exact != node_->value_maps.end()) return &exact->second;
  for (const auto& [name, map] : node_->value_maps) {
    if (name.size() == own.size() && own_name(name) == own) return &map;
  }
  return nullptr;
}

// By the stored field, which another name or a multi-field such as `id.raw` would show as well.
bool Vocabulary::is_withheld(const Field& field) const {
  return std::ranges::any_of(node_->withheld_ids, [&](const std::string& name) {
    const Field* id = stored(own_name(name));
    return id && (field.name == id->name || field.name.starts_with(id->name + '.'));
  });
}

NodeField Vocabulary::find(std::string_view name) const {
  const std::string own = own_name(name);
  NodeField found{.field = stored(own)};
  if (types_) {
    auto type = types_->find(name);
    if (type == types_->end()) type = types_->find(own);
    if (type != types_->end()) found.network = type->second;
    found.value_map = value_map_of(own);
  }
  if (!found.field) return found;

  const Field& field = *found.field;
  found.type = field.type;
  if (!found.network.is_known()) found.add_to(found.network);
  if (field.guessed && found.network.is_numeric() == field.is_numeric() && !found.value_map) {
    found.type = found.network.type();
  }
  if (field.is_empty && !found.value_map) found.type = found.network.numeric().value_or(field.type);
  const Capabilities& can = node_->can;
  found.has_whole_values = found.type != FieldType::text || can.whole_text;
  // Mapped numbers can be listed by counting each value that the map names.
  found.can_list = field.is_numeric() ? can.numeric_terms || (can.terms && found.value_map)
                                      : can.terms && found.has_whole_values;
  found.can_list &= field.is_listable;
  found.can_measure = can.numbers && found.network.numeric() == found.mapped_type();
  found.is_withheld = is_withheld(field);
  if (found.is_withheld) found.can_list = found.can_measure = false;
  return found;
}

Strings Vocabulary::names() const {
  Strings names;
  for (const auto& [name, field] : schema_->fields()) {
    const auto mapped = node_->network_names.find(name);
    if (mapped != node_->network_names.end()) {
      names.push_back(mapped->second);
    } else if (!node_->node_names.contains(name)) {
      names.push_back(canonical_name(field.name) == name ? field.name : name);
    }
  }
  return names;
}

}  // namespace crosstally
