#include "crosstally/local/opensearch_mapping.hpp"

#include "crosstally/base/written_index.hpp"
#include "crosstally/local/opensearch_fields.hpp"

namespace crosstally::local {
namespace {

constexpr std::size_t longest_term = 32'766;  // Lucene's limit
constexpr std::size_t longest_id = 512;

Json literal(std::string_view json) { return Json::parse(json, nullptr, false); }

MaybeProblem check_name(const std::string& name, const Batch& batch, const Catalog& catalog) {
  const std::string dotted = concat({".", name, "."});
  if (has(replace_all(dotted, " ", ""), "..") || name.starts_with('_') || is_reserved(name)) {
    return Problem{invalid_data,
                   concat({"OpenSearch cannot hold a field named ", quote(name), "."})};
  }
  Strings others;
  for (const auto& [other, field] : catalog.fields()) others.push_back(other);
  for (const TypedColumn& typed : batch.columns) others.push_back(typed.field.name);
  for (const std::string& other : others) {
    if (other.starts_with(name + ".") || name.starts_with(other + ".")) {
      return Problem{invalid_data, concat({"OpenSearch cannot hold both ", quote(name), " and ",
                                           quote(other), "."})};
    }
  }
  return {};
}

MaybeProblem check_lengths(const Column& column, std::string_view name, std::size_t longest) {
  MaybeProblem fault;
  column.each_distinct([&](Code value) {
    if (fault || column.text(value).size() <= longest) return;
    fault = Problem{invalid_data,
                    concat({quote(column.text(value)), " in ", quote(name),
                            " passes OpenSearch's limit of ", format_count(longest), " bytes."})};
  });
  return fault;
}

}  // namespace

const std::string_view record_script = R"(
  void put(Map at, String name, def value) {
    String[] path = name.splitOnToken('.');
    int last = path.length - 1;
    for (int i = 0; i < last; i++) {
      if (at[path[i]] == null && value == null) { return; }
      if (at[path[i]] == null) { at[path[i]] = new HashMap(); }
      at = at[path[i]];
    }
    if (value == null) { at.remove(path[last]); } else { at[path[last]] = value; }
  }
  Map record = ctx._source;
  if (params.data != null) {
    record.clear();
    for (def field : params.data.entrySet()) { put(record, field.key, field.value); }
    record.crosstally = new HashMap();
    for (def plan : params.references) {
      record.crosstally[plan.path] = ['keys': plan.keys, 'rows': new HashMap()];
    }
  }
  for (def plan : params.references) {
    def link = record.crosstally[plan.path];
    if (link == null) { continue; }
    for (def key : link.keys) {
      if (plan.rows[key] != null) { link.rows[key] = plan.rows[key]; }
    }
    if (link.rows.isEmpty()) { continue; }
    for (def name : plan.fields) {
      List values = new ArrayList();
      def value = null;
      for (def key : link.keys) {
        value = link.rows[key]?.get(name);
        if (value instanceof List) { values.addAll(value); }
        else if (value != null) { values.add(value); }
      }
      put(record, name, link.keys.size() == 1 || values.isEmpty() ? value : values);
    }
  })";

const Json& member(const Json& object, std::string_view name) {
  static const Json absent;
  const auto found = object.find(name);
  return found == object.end() ? absent : *found;
}

std::string_view text_of(const Json& value) {
  return value.is_string() ? value.get_ref<const std::string&>() : std::string_view();
}

std::string root_cause(const Json& error) {
  const Json& cause = member(error, "caused_by");
  if (cause.is_object()) return root_cause(cause);
  const Json& text = member(error, "reason");
  return shorten(dump(text.is_null() ? error : text), 500);
}

Problem server_fault(const Json& error) {
  return {write_failed, "OpenSearch refused a write: " + root_cause(error)};
}

Json state_mapping(bool has_refused) {
  Json field = literal(R"({"type": "keyword", "index": false, "doc_values": false})");
  field["meta"]["format"] = format_count(ledger_format);
  field["meta"][written_index::refused_key] = has_refused ? "true" : "false";
  return json_object("properties", json_object(written_index::state_field, std::move(field)));
}

// Words break where they do in a local index.
Json records_index() {
  return literal(R"json({
    "settings": {
      "mapping.total_fields.limit": 10000,
      "analysis.char_filter.word_breaks": {
        "type": "pattern_replace",
        "pattern": "[_'\u2018\u2019\u02bc]|(?<=\\p{L})[.:](?=\\p{L})",
        "replacement": " "
      },
      "analysis.analyzer.default": {
        "char_filter": ["word_breaks"],
        "tokenizer": "standard",
        "filter": ["lowercase", "asciifolding"]
      }
    },
    "mappings": {"dynamic": false, "properties": {"crosstally": {"type": "object", "enabled": false}}}
  })json");
}

Json ledger_index() { return literal(R"({"mappings": {"enabled": false}})"); }

MaybeProblem check_writable(const Batch& batch, const Catalog& catalog) {
  const Target& target = catalog.domain().targets[batch.target];
  // The ledger puts the path and a colon in front.
  const std::size_t prefix = std::min(percent_encode(target.path).size() + 1, longest_id);
  if (MaybeProblem fault = check_lengths(batch.ids, target.id, longest_id - prefix)) return fault;
  for (const auto& [field, column, places] : batch.columns) {
    MaybeProblem fault = catalog.find(field.name) == nullptr
                             ? check_name(field.name, batch, catalog)
                             : MaybeProblem();
    if (!fault && field.type == FieldType::keyword)
      fault = check_lengths(column, field.name, longest_term);
    if (fault) return fault;
  }
  return {};
}

}  // namespace crosstally::local
