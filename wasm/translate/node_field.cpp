#include "crosstally/translate/node_field.hpp"

#include "crosstally/base/sort.hpp"
#include "crosstally/filter/loose.hpp"

namespace crosstally {

FieldType NodeField::mapped_type() const {
  if (!renames) return type;
  return entry && entry->type == FieldType::boolean ? FieldType::boolean : FieldType::keyword;
}

void NodeField::add_to(NetworkType& network_type) const {
  if (entry) return network_type.declare(entry->type);
  if (!field) return;
  if (renames) return network_type.add(FieldType::keyword, false);
  if (field->is_empty) return network_type.add_unsettled(FieldType::number);
  if (field->near_miss) return network_type.add_unsettled(field->near_miss->type);
  network_type.add(field->type, field->guessed);
}

bool NodeField::has_missing_codes() const {
  if (!mapping) return false;
  if (is_stored_as_number()) return !missing_spans().empty();
  if (type == FieldType::boolean) return !to_network("true") || !to_network("false");
  return std::ranges::any_of(mapping->codes(), [](const auto& each) { return !each.second.value; });
}

const Code* NodeField::code_of(std::string_view stored) const {
  const Code* code = mapping ? mapping->find(stored) : nullptr;
  if (!code || !mapping->is_loose() || type == FieldType::boolean) return code;
  if (is_stored_as_number()) return code->spelling == stored ? code : nullptr;
  // A bucket must hold only what a filter on it finds.
  return can_match_loosely || is_among(stored, usual_spellings(code->spelling)) ? code : nullptr;
}

std::vector<DateSpan> NodeField::missing_spans() const {
  std::vector<DateSpan> spans;
  if (!mapping) return spans;
  for (const std::string& spelling : mapping->missing()) {
    if (type == FieldType::date) {
      if (const auto span = parse_date(spelling)) spans.push_back(*span);
    } else if (const auto number = parse_number(spelling)) {
      spans.push_back({*number, *number});
    }
  }
  heap_sort(spans, {}, &DateSpan::first);
  return spans;
}

Strings NodeField::named_values() const {
  return is_banded ? entry->mapping.values() : mapping->values();
}

std::optional<std::string> NodeField::to_network(std::string_view stored) const {
  const auto number = is_stored_as_number() ? parse_number(stored) : std::nullopt;
  if (number) {
    const auto holds = [&](DateSpan span) { return *number >= span.first && *number <= span.last; };
    if (std::ranges::any_of(missing_spans(), holds)) return {};
  }
  if (is_banded) {
    const auto holds = [&](const Band& band) { return number && band.holds(to_network(*number)); };
    const auto band = std::ranges::find_if(entry->bands, holds);
    return band == entry->bands.end() ? std::nullopt : std::optional(band->key);
  }
  if (const Code* code = code_of(stored)) return code->value;
  return number && converts() ? format_number(to_network(*number)) : std::string(stored);
}

}  // namespace crosstally
