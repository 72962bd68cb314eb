// An index has a mapping for each type of document, and all their fields share one set of names.
// So a field is a keyword only if no mapping splits it into words.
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

// Whether a mapping that does not list the property at `path` indexes its words all the same.
bool splits_unlisted(Value mapping, std::string_view path, std::string_view analyzer) {
  if (!is_on(mapping["enabled"]) || path.empty()) return false;
  analyzer = analyzer_of(mapping, analyzer);
  const std::string_view step = path.substr(0, path.find('.'));
  const Value property = mapping["properties"][step];
  if (!property) return is_on(mapping["dynamic"]) && analyzer != "keyword";
  return splits_unlisted(property, path.substr(std::min(path.size(), step.size() + 1)), analyzer);
}

class MappingReader {
 public:
  explicit MappingReader(Value index) : analyzer_(analyzer_of(index, "")) {
    roots_.push_back(index["default_mapping"]);
    for (const Value type : index["types"]) roots_.push_back(type);
    std::erase_if(roots_, [](Value root) { return !root || !is_on(root["enabled"]); });
    may_be_dynamic_ = is_on(index["index_dynamic"]);
  }

  Schema read() && {
    for (const Value root : roots_) read_properties(root, "", analyzer_of(root, analyzer_));
    for (const std::string& name : conflicts_) schema_.fields().erase(name);
    return std::move(schema_);
  }

 private:
  // A field takes its property's place under `parent`, by a name of its own if it has one.
  void read_properties(Value mapping, const std::string& parent, std::string_view inherited) {
    for (const Value property : mapping["properties"]) {
      // Nested records are documents of their own, which our queries do not reach.
      if (!is_on(property["enabled"]) || property["nested"].is_true()) continue;
      const std::string_view analyzer = analyzer_of(property, inherited);
      const std::string path = concat({parent, property.name()});
      for (const Value field : property["fields"]) {
        if (!field["index"].is_true()) continue;
        const std::string name = concat({parent, own_or(field["name"], property.name())});
        const bool is_keyword = field["type"].text() == "text" &&
                                own_or(field["analyzer"], analyzer) == "keyword" &&
                                (name != path || !is_split_elsewhere(path));
        add(name, is_keyword ? "keyword" : field["type"].text());
      }
      read_properties(property, path + '.', analyzer);
    }
  }

  bool is_split_elsewhere(std::string_view path) const {
    return may_be_dynamic_ && std::ranges::any_of(roots_, [&](Value root) {
             return splits_unlisted(root, path, analyzer_);
           });
  }

  void add(const std::string& name, std::string_view type) {
    auto field = field_of_type(name, type);
    if (!field) return;
    const Field* known = schema_.find(canonical_name(name));
    if (known && known->type != field->type) {
      const auto is_string = [](const Field& each) {
        return each.type == FieldType::keyword || each.type == FieldType::text;
      };
      if (!is_string(*known) || !is_string(*field)) conflicts_.push_back(canonical_name(name));
      field->type = FieldType::text;
    }
    schema_.add(std::move(*field));
  }

  std::string_view analyzer_;
  std::vector<Value> roots_;
  bool may_be_dynamic_ = true;
  Schema schema_;
  Strings conflicts_;
};

}  // namespace

Schema read_mapping(Value mapping) { return MappingReader(mapping).read(); }

}  // namespace crosstally::couchbase
