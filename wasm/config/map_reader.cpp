// A node's `fieldMap` and `valueMap`.
#include <set>

#include "crosstally/config/dictionary.hpp"

namespace crosstally {
namespace {

double read_factor(const Input& input, double fallback) {
  if (input.json().is_number()) return input.json().get<double>();
  if (input) input.expected("a number");
  return fallback;
}

Conversion read_unit(const Input& unit, const DictionaryEntry* entry) {
  if (!entry || entry->unit.empty()) {
    unit.reject("needs the field to have a unit in the dictionary, to convert it to.");
    return {};
  }
  const auto conversion = conversion_between(unit.text(), entry->unit);
  if (!conversion) {
    unit.reject(concat({"is ", quote(unit.text()), ", which has no known conversion to ",
                        quote(entry->unit), ". Give a scale and an offset instead."}));
  }
  return conversion.value_or(Conversion());
}

void read_source(const Input& source, const DictionaryEntry* entry, Mapping& mapping) {
  if (!source.json().is_object()) {
    mapping.field = source.text();
    return;
  }
  mapping.field = source["field"].text();
  const Input unit = source["unit"];
  const Input scale = source["scale"];
  const Input offset = source["offset"];
  if (unit && (scale || offset)) unit.reject("cannot stand beside scale or offset: keep one way.");
  mapping.conversion =
      unit ? read_unit(unit, entry)
           : Conversion{.scale = read_factor(scale, 1), .offset = read_factor(offset, 0)};
  if (mapping.conversion.scale == 0) scale.reject("must not be 0.");
  if (entry && entry->type != FieldType::number && entry->bands.empty() && (scale || offset)) {
    source.reject(
        concat({"converts a number, but the dictionary's type is ", type_name(entry->type), "."}));
  }
}

// What a target means in the dictionary's own spelling.
std::optional<std::string> read_target(const Input& target, const DictionaryEntry* entry) {
  if (!target) return {};
  std::string value = target.scalar();
  check_value(target, value);
  if (!entry) return value;
  if (const Code* listed = entry->mapping.find(value)) return listed->value;
  if (entry->type != FieldType::boolean) return value;
  value = fold_case(value);
  if (value != "true" && value != "false") target.reject("must be true, false or null.");
  return value;
}

void read_codes(const Input& map, const DictionaryEntry* entry, Mapping& mapping) {
  const bool is_measured = entry
                               ? entry->type == FieldType::number || entry->type == FieldType::date
                               : !mapping.conversion.is_identity();
  if (entry && entry->type == FieldType::boolean) {
    for (const char* word : {"false", "true"}) {
      if (!mapping.find(word)) mapping.set({word, word});
    }
  }
  Mapping own(mapping.is_loose());
  for (const auto& [spelling, target] : map.members()) {
    check_value(target, spelling);
    if (is_measured && target) {
      // So that 999 days stay a value where 999 is the network's code for no value.
      if (target.scalar() != spelling) {
        target.reject(
            "must be null, as a number or date cannot be renamed. For named ranges of a "
            "number, give the dictionary a field with bands.");
      }
      mapping.remove(spelling);
      continue;
    }
    const Code code{spelling, read_target(target, entry)};
    if (const Code* earlier = own.find(spelling); earlier && earlier->value != code.value) {
      target.reject(concat({"contradicts the entry for ", quote(earlier->spelling),
                            ", since values match whatever their case and outer blanks."}));
    }
    own.set(code);
    mapping.set(code);
  }
}

}  // namespace

Mappings read_mappings(const Input& node, const DataDictionary* dictionary) {
  Mappings mappings;
  const auto read_each = [&](const Input& map, auto read) {
    std::set<std::string> seen;
    for (const auto& [spelling, input] : map.members()) {
      const std::string name = canonical_name(spelling);
      if (!seen.insert(name).second) input.reject("repeats another entry, since __ is a dot.");
      const DictionaryEntry* entry = dictionary ? dictionary->find(name) : nullptr;
      if (dictionary && !entry) {
        input.reject(
            concat({"is not a field of the dictionary. The network's name goes on the left.",
                    dictionary->suggest(name)}));
        return;
      }
      read(input, entry,
           mappings.try_emplace(name, entry ? entry->mapping : Mapping()).first->second);
    }
  };
  read_each(node["fieldMap"], read_source);
  read_each(node["valueMap"], read_codes);
  return mappings;
}

}  // namespace crosstally
