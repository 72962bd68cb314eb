#include "crosstally/config/dictionary.hpp"

#include <cmath>

#include "crosstally/base/dates.hpp"
#include "crosstally/base/limits.hpp"
#include "crosstally/reply/bucket_list.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally {
namespace {

FieldType read_type(const Input& input) {
  const std::string name = input.text();
  for (const FieldType type : {FieldType::keyword, FieldType::text, FieldType::boolean,
                               FieldType::number, FieldType::date}) {
    if (name == type_name(type)) return type;
  }
  input.reject(concat({"is ", quote(name), ": use keyword, text, boolean, number or date."}));
  return FieldType::keyword;
}

std::optional<double> read_end(const Input& input, FieldType type) {
  if (type == FieldType::date && input.json().is_string()) {
    if (const auto span = parse_date(input.text())) return span->first;
  }
  if (input.json().is_number()) return input.json().get<double>();
  input.expected(type == FieldType::date ? "a date such as 2024-01-31" : "a number");
  return {};
}

void check_range(const Input& range, FieldType type) {
  const std::vector<Input> ends = range.items();
  if (type != FieldType::number && type != FieldType::date) {
    range.reject("is only for a number or a date.");
  } else if (ends.size() != 2) {
    range.reject("must be a list of the lowest and the highest value.");
  } else if (read_end(ends[0], type) > read_end(ends[1], type)) {
    range.reject("has its highest value first: swap them.");
  }
}

void add_code(const Input& place, Code code, DictionaryEntry& entry) {
  check_value(place, code.spelling);
  const Code* earlier = entry.mapping.find(code.spelling);
  if (earlier && (earlier->value || code.value)) {
    place.reject(concat({"repeats ", quote(earlier->spelling),
                         ", since values match whatever their case and outer blanks. Keep one."}));
  }
  if (code.value) {
    entry.positions.emplace(*code.value, entry.positions.size());
    entry.description["values"].push_back(*code.value);
  }
  entry.mapping.set(std::move(code));
}

void read_bands(const Input& bands, DictionaryEntry& entry) {
  if (bands.json().empty() || bands.json().size() > limits::bands) {
    bands.reject(concat({"must be a list of 1 to ", format_count(limits::bands), " bands."}));
    return;
  }
  for (const Input& item : bands.items()) {
    Band band{.key = item["key"].text()};
    if (item["from"]) band.from = read_end(item["from"], FieldType::number);
    if (item["to"]) band.to = read_end(item["to"], FieldType::number);
    const double from = band.from.value_or(-HUGE_VAL);
    const double to = band.to.value_or(HUGE_VAL);
    if (from >= to || (!band.from && !band.to)) {
      item.reject("needs a from, a to, or a from that is below its to.");
    }
    for (const Band& other : entry.bands) {
      if (from >= other.to.value_or(HUGE_VAL) || to <= other.from.value_or(-HUGE_VAL)) continue;
      item.reject(concat({"overlaps the band ", quote(other.key), "."}));
    }
    add_code(item["key"], {band.key, band.key}, entry);
    Json& described = entry.description["bands"].emplace_back(json_object("key", band.key));
    if (band.from) described["from"] = json_number(from);
    if (band.to) described["to"] = json_number(to);
    entry.bands.push_back(std::move(band));
  }
}

DictionaryEntry read_entry(std::string_view name, const Input& input) {
  DictionaryEntry entry{
      .name = canonical_name(name), .spelling = std::string(name), .mapping = Mapping(true)};
  if (!input.json().is_object()) input.expected(R"(an object such as { "type": "keyword" })");
  entry.type = read_type(input["type"]);
  entry.description = json_object("name", entry.spelling);
  entry.description["type"] = type_name(entry.type);
  for (const std::string_view key : {"label", "description", "group", "unit"}) {
    if (input[key]) entry.description[key] = input[key].text();
  }
  entry.unit = input["unit"].text_or("");
  if (input["unit"] && entry.type != FieldType::number)
    input["unit"].reject("is only for a number.");
  if (const Input range = input["range"]) {
    check_range(range, entry.type);
    entry.description["range"] = range.json();
  }

  const Input values = input["values"];
  const Input bands = input["bands"];
  const Input source = input["source"];
  if (entry.type != FieldType::keyword && (values || bands)) {
    (values ? values : bands).reject("is only for a field of the type keyword.");
  }
  if (values && bands) values.reject("cannot stand beside bands, whose keys are the values.");
  if (source && !bands) source.reject("needs bands, which divide that number.");
  for (const Input& value : values.items())
    add_code(value, {value.scalar(), value.scalar()}, entry);
  if (bands) {
    read_bands(bands, entry);
    entry.description["source"] = entry.source = canonical_name(source.text());
  }
  for (const Input& code : input["missing"].items()) {
    add_code(code, {code.scalar(), {}}, entry);
    entry.description["missing"].push_back(code.json());
  }
  return entry;
}

// Bands are in the unit of their number, and its codes for no value are in no band.
void link_source(const Input& place, DictionaryEntry& entry,
                 const std::vector<DictionaryEntry>& entries) {
  const auto source = std::ranges::find(entries, entry.source, &DictionaryEntry::name);
  if (source == entries.end() || source->type != FieldType::number) {
    return place.reject(
        concat({"is ", quote(entry.source), ", which is no number of the dictionary."}));
  }
  entry.unit = source->unit;
  for (std::string& spelling : source->mapping.missing()) {
    if (!entry.mapping.find(spelling)) entry.mapping.set({std::move(spelling), {}});
  }
}

// Notes the place of each key within the objects named `dictionary`, which a Json does not keep.
void note_written_order(Value value, std::map<std::string, std::size_t>& order) {
  for (const Value item : value) {
    if (value.name() == "dictionary") {
      order.emplace(canonical_name(item.name()), order.size());
    } else {
      note_written_order(item, order);
    }
  }
}

}  // namespace

void check_value(const Input& place, std::string_view value) {
  if (value != missing_key && value != not_available_key) return;
  place.reject(concat({"cannot map from or to ", value, ", which is not a value.",
                       value == missing_key ? " In a valueMap, null means no value." : ""}));
}

std::optional<std::size_t> DictionaryEntry::position_of(std::string_view value) const {
  const auto found = positions.find(value);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

DataDictionary::DataDictionary(std::vector<DictionaryEntry> entries)
    : entries_(std::move(entries)) {
  for (std::size_t i = 0; i < entries_.size(); ++i) positions_.emplace(entries_[i].name, i);
}

const DictionaryEntry* DataDictionary::find(std::string_view canonical) const {
  const auto found = positions_.find(canonical);
  return found == positions_.end() ? nullptr : &entries_[found->second];
}

std::string DataDictionary::suggest(std::string_view name) const {
  Strings names;
  for (const DictionaryEntry& entry : entries_) names.push_back(entry.spelling);
  return suggestion(name, names);
}

DictionaryPtr read_dictionary(const Input& dictionary, std::string_view document) {
  if (!dictionary) return nullptr;
  if (dictionary.json().size() > limits::dictionary_fields) {
    dictionary.reject(concat(
        {"has more than the limit of ", format_count(limits::dictionary_fields), " fields."}));
    return nullptr;
  }
  std::map<std::string, std::size_t> order;
  if (auto parsed = Document::read(document, {}, limits::document_bytes))
    note_written_order(parsed->root(), order);
  std::map<std::size_t, std::pair<std::string, Input>> written;
  for (auto& [name, input] : dictionary.members()) {
    if (!written.try_emplace(order[canonical_name(name)], name, input).second) {
      input.reject("repeats another field, since __ in a name is a dot.");
    }
  }
  if (written.empty()) dictionary.reject("has no fields: list some, or leave it out.");

  std::vector<DictionaryEntry> entries;
  for (const auto& [place, member] : written)
    entries.push_back(read_entry(member.first, member.second));
  auto entry = entries.begin();
  for (const auto& [place, member] : written) {
    if (!entry->bands.empty()) link_source(member.second["source"], *entry, entries);
    ++entry;
  }
  return std::make_shared<const DataDictionary>(std::move(entries));
}

}  // namespace crosstally
