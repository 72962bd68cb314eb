#include "crosstally/network/schema.hpp"

#include <array>

#include "crosstally/base/text.hpp"

namespace crosstally {
namespace {

struct NamedType {
  std::string_view name;
  FieldType type;
  Storage storage = Storage::unknown;
};

// Our own names come first, in the order of FieldType.
constexpr auto named_types = std::to_array<NamedType>({
    {"keyword", FieldType::keyword},
    {"text", FieldType::text},
    {"boolean", FieldType::boolean},
    {"number", FieldType::number},
    {"date", FieldType::date},
    {"string", FieldType::keyword},
    {"id", FieldType::keyword},
    {"constant_keyword", FieldType::keyword},
    {"wildcard", FieldType::keyword},
    {"match_only_text", FieldType::text},
    {"search_as_you_type", FieldType::text},
    {"bool", FieldType::boolean},
    {"byte", FieldType::number, Storage::int8},
    {"short", FieldType::number, Storage::int16},
    {"integer", FieldType::number, Storage::int32},
    {"int", FieldType::number, Storage::int32},
    {"long", FieldType::number, Storage::int64},
    {"unsigned_long", FieldType::number},
    {"float", FieldType::number, Storage::float32},
    {"double", FieldType::number, Storage::float64},
    {"half_float", FieldType::number},
    {"scaled_float", FieldType::number},
    {"datetime", FieldType::date},
    {"date_nanos", FieldType::date},
});

}  // namespace

std::string canonical_name(std::string_view name) { return replace_all(name, "__", "."); }

std::string folded_name(std::string_view name) {
  std::string folded = fold_case(canonical_name(name));
  std::ranges::replace_if(folded, [](char c) { return c == ' ' || c == '-'; }, '_');
  return folded;
}

std::string_view type_name(FieldType type) {
  return named_types[static_cast<std::size_t>(type)].name;
}

std::optional<Field> field_of_type(std::string_view name, std::string_view type) {
  for (const NamedType& named : named_types) {
    if (named.name == type) {
      return Field{.name = std::string(name), .type = named.type, .storage = named.storage};
    }
  }
  return {};
}

bool Schema::declare(std::string_view name, std::string_view type) {
  if (type == "nested") {
    const std::string prefix = canonical_name(name) + '.';
    nested_[canonical_name(name)] = name;
    for (auto at = fields_.lower_bound(prefix); at != fields_.end(); ++at) {
      if (!at->first.starts_with(prefix)) break;
      if (at->second.nested_path.size() < name.size()) at->second.nested_path = name;
    }
    return true;
  }
  auto field = field_of_type(name, type);
  if (field) add(std::move(*field));
  return field || type == "object";
}

void Schema::add(Field field) {
  std::string name = canonical_name(field.name);
  for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    const auto parent = nested_.find(std::string_view(name).substr(0, dot));
    if (parent != nested_.end()) field.nested_path = parent->second;
  }
  const auto held = fields_.find(name);
  if (held != fields_.end() && held->second.name != field.name &&
      canonical_name(held->second.name) == name) {
    // Of `a.b` and `a__b`, the first has the canonical name.
    if (field.name == name) std::swap(field, held->second);
    name = field.name;
  }
  fields_.insert_or_assign(std::move(name), std::move(field));
}

std::string_view Schema::outermost_nested(std::string_view path) const {
  for (auto dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
    if (nested_.contains(path.substr(0, dot))) return path.substr(0, dot);
  }
  return path;
}

const Field* Schema::find(std::string_view canonical) const {
  const auto found = fields_.find(canonical);
  return found == fields_.end() ? nullptr : &found->second;
}

}  // namespace crosstally
