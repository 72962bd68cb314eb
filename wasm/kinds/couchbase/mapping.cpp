// An index has a mapping for each type of document, and all their fields share one set of names.
// So a field is a keyword only if no mapping splits it into words, and it can be counted only if
// every mapping indexes it.
#include <map>

#include "crosstally/kinds/couchbase/protocol.hpp"

namespace crosstally::couchbase {
namespace {

// These flags are on unless they are given.
bool is_on(Value flag) { return !flag || flag.is_true(); }

std::string_view own_or(Value own, std::string_view inherited) {
  return own.text().empty() ? inherited : own.text();
}

std::string_view analyzer_of(Value mapping, std::string_view inherited) {
  return own_or(mapping["default_analyzer"], inherited);
}

// How a mapping indexes the text of a property that it does not list.
enum class Unlisted : std::uint8_t { skipped, whole, split };

Unlisted treatment_of(Value mapping, std::string_view path, std::string_view analyzer) {
  if (!is_on(mapping["enabled"]) || path.empty()) return Unlisted::skipped;
  analyzer = analyzer_of(mapping, analyzer);
  const std::string_view step = path.substr(0, path.find('.'));
  if (const Value property = mapping["properties"][step]) {
    return treatment_of(property, path.substr(std::min(path.size(), step.size() + 1)), analyzer);
  }
  if (!is_on(mapping["dynamic"])) return Unlisted::skipped;
  return analyzer == "keyword" ? Unlisted::whole : Unlisted::split;
}

bool is_string(FieldType type) { return type == FieldType::keyword || type == FieldType::text; }

class MappingReader {
 public:
  MappingReader(Value index, const Schema& declared)
      : declared_(declared),
        analyzer_(analyzer_of(index, "")),
        may_be_dynamic_(is_on(index["index_dynamic"])) {
    roots_.push_back(index["default_mapping"]);
    for (const Value type : index["types"]) roots_.push_back(type);
    std::erase_if(roots_, [](Value root) { return !root || !is_on(root["enabled"]); });
  }

  Schema read() && {
    for (std::size_t root = 0; root < roots_.size(); ++root) {
      read_properties(roots_[root], root, "", analyzer_of(roots_[root], analyzer_));
    }
    Schema schema;
    for (const auto& [name, listing] : listings_) {
      if (auto field = listed_field(name, listing)) schema.add(std::move(*field));
    }
    for (const auto& [name, listing] : listings_) join_twin(name, listing.path, schema);
    if (declared_.fields().empty()) return schema;

    std::erase_if(schema.fields(), [&](const auto& entry) { return !declared_.find(entry.first); });
    for (const auto& [canonical, field] : declared_.fields()) {
      if (!listings_.contains(field.name)) add_unlisted(field, schema);
    }
    return schema;
  }

 private:
  // What the mappings that list a field say of it.
  struct Listing {
    std::string path;  // of its property
    FieldType type = FieldType::keyword;
    bool is_disputed = false;
    std::vector<std::size_t> roots;
  };

  // A field takes its property's place under `parent`, by a name of its own if it has one.
  void read_properties(Value mapping, std::size_t root, const std::string& parent,
                       std::string_view inherited) {
    for (const Value property : mapping["properties"]) {
      // Nested records are documents of their own, which our queries do not reach.
      if (!is_on(property["enabled"]) || property["nested"].is_true()) continue;
      const std::string_view analyzer = analyzer_of(property, inherited);
      const std::string path = concat({parent, property.name()});
      for (const Value entry : property["fields"]) {
        const bool is_keyword =
            entry["type"].text() == "text" && own_or(entry["analyzer"], analyzer) == "keyword";
        const auto field = field_of_type("", is_keyword ? "keyword" : entry["type"].text());
        if (!field || !entry["index"].is_true()) continue;
        const std::string name = concat({parent, own_or(entry["name"], property.name())});
        Listing& listing = listings_.try_emplace(name, Listing{path, field->type}).first->second;
        listing.roots.push_back(root);
        if (listing.type == field->type) continue;
        listing.is_disputed |= !is_string(listing.type) || !is_string(field->type);
        listing.type = FieldType::text;
      }
      read_properties(property, root, path + '.', analyzer);
    }
  }

  Unlisted treatment_in(std::size_t root, std::string_view path) const {
    return may_be_dynamic_ ? treatment_of(roots_[root], path, analyzer_) : Unlisted::skipped;
  }

  std::optional<Field> listed_field(const std::string& name, const Listing& listing) const {
    if (listing.is_disputed) return {};
    Field field{.name = name, .type = listing.type};
    // To declare a field is to say that the documents of the other types do not hold it.
    if (declared_.find(canonical_name(name)) || field.type == FieldType::text) return field;
    for (std::size_t root = 0; root < roots_.size(); ++root) {
      if (is_among(root, listing.roots)) continue;
      const Unlisted treatment =
          name == listing.path ? treatment_in(root, name) : Unlisted::skipped;
      if (treatment == Unlisted::skipped) return {};
      if (treatment == Unlisted::split && is_string(field.type)) field.type = FieldType::text;
    }
    return field;
  }

  // A property that is indexed twice, by words and whole, is one keyword that has words.
  static void join_twin(const std::string& name, const std::string& path, Schema& schema) {
    const Field* twin = schema.find(canonical_name(name));
    Field* text = schema.find_to_amend(canonical_name(path));
    if (!twin || !text || twin->type != FieldType::keyword || text->type != FieldType::text) return;
    text->type = FieldType::keyword;
    text->has_words = true;
    text->notes.edit<FieldNotes>().twin = name;
  }

  // A declared field that no mapping lists is there only if a dynamic one indexes it.
  void add_unlisted(Field field, Schema& schema) const {
    bool is_indexed = false;
    for (std::size_t root = 0; root < roots_.size(); ++root) {
      const Unlisted treatment = treatment_in(root, field.name);
      is_indexed |= treatment != Unlisted::skipped;
      if (treatment == Unlisted::split && is_string(field.type)) field.type = FieldType::text;
    }
    if (is_indexed) schema.add(std::move(field));
  }

  const Schema& declared_;
  std::string_view analyzer_;
  bool may_be_dynamic_;
  std::vector<Value> roots_;
  std::map<std::string, Listing> listings_;  // by the field's name
};

}  // namespace

Schema read_mapping(Value mapping, const Schema& declared) {
  // An alias has no mapping to check the declared fields against.
  return mapping ? MappingReader(mapping, declared).read() : declared;
}

}  // namespace crosstally::couchbase
