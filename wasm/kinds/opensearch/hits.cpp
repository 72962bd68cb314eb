#include "crosstally/kinds/opensearch/counts.hpp"
#include "crosstally/kinds/opensearch/protocol.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::opensearch {
namespace {

// Unicode sets these aside for a program's own use, so no stored text holds them.
constexpr std::string_view match_start = "\uFDD0";
constexpr std::string_view match_end = "\uFDD1";

// A scaled, half or unsigned number, or one whose type differs between indices, sorts as a double.
bool is_cast(const SortKey& key) {
  return !key.is_score() && key.field.type == FieldType::number &&
         key.field.storage == Storage::unknown;
}

// The node skips records by the raw index of the first sort key, and so loses some if that key is
// cast. A key that no record has then goes before it.
bool needs_blank_key(const HitsSpec& spec) { return !spec.sort.empty() && is_cast(spec.sort[0]); }
constexpr std::string_view blank_key = "crosstally-no-such-field";

class OpenSearchHits final : public Hits {
 public:
  Place place(std::size_t row, const HitsSpec& spec) const override {
    const Value hit = rows[row];
    Place place{.id = hit["_id"].text(), .score = hit["_score"]};
    bool is_blank = needs_blank_key(spec);
    for (const Value value : hit["sort"]) {
      if (std::exchange(is_blank, false)) continue;
      if (place.sort.size() == spec.sort.size()) break;
      place.sort.push_back(lucene_sort_value(value, spec.sort[place.sort.size()]));
    }
    return place;
  }

  Json mark(std::size_t row, const HitsSpec& /*spec*/) const override {
    return to_json(rows[row]["sort"]);
  }

  Json content(std::size_t row, const HitsSpec& spec) const override {
    Json content;
    Json& fields = content["fields"];
    flatten(rows[row]["_source"], "", false, fields);
    if (spec.paths) content["paths"] = find_paths(rows[row]["_source"]);
    for (const Field& field : spec.fields) {
      if (source_name(field) == field.name) continue;
      const auto held = fields.find(canonical_name(source_name(field)));
      if (held != fields.end()) fields[canonical_name(field.name)] = *held;
    }
    for (const Value field : rows[row]["highlight"]) {
      for (const Value fragment : field) {
        content["highlights"][canonical_name(field.name())].push_back(
            read_highlight(fragment.text(), match_start, match_end, false));
      }
    }
    return content;
  }
};

std::string_view stored_type(const Field& field) {
  if (field.type != FieldType::number) return type_name(field.type);
  if (field.is_integral()) return field.storage == Storage::int64 ? "long" : "integer";
  return field.storage == Storage::float32 ? "float" : "double";
}

Json sort_entry(const SortKey& key, bool reverse) {
  const Field& field = key.field;
  Json settings = json_object("order", key.descending != reverse ? "desc" : "asc");
  if (key.is_score() || field.name == "_id") return json_object(field.name, std::move(settings));
  settings["mode"] = key.descending ? "max" : "min";
  settings["missing"] = reverse ? "_first" : "_last";
  // One of the indices behind a pattern may lack the field.
  settings["unmapped_type"] = stored_type(field);
  if (is_cast(key)) settings["numeric_type"] = "double";
  // In milliseconds, even where nanoseconds are stored.
  if (field.type == FieldType::date) settings["numeric_type"] = "date";
  if (!field.nested_path.empty()) settings["nested"]["path"] = field.nested_path;
  return json_object(values_name(field), std::move(settings));
}

}  // namespace

Result<std::string> write_hits(const Probe& probe, const Schema& schema,
                               std::string_view id_field) {
  HitsSpec spec = *probe.hits;
  if (auto problem = check_sortable(spec)) return *problem;
  auto query = write_query(probe.scope->filter, schema, Reading::possibly);
  if (!query) return query.error();

  Json body = json_object("query", std::move(*query));
  const Filter doubted = clauses_in_doubt(probe.scope->filter, schema);
  if (!doubted.is_everything()) {
    // The hits and their total are the sure ones. An aggregation still sees all that are possible.
    body["post_filter"] = std::move(*write_query(doubted, schema, Reading::surely));
    body["aggs"][all_records]["filter"]["match_all"] = Json::object();
  }
  body["size"] = spec.limit;
  body["track_total_hits"] = true;
  if (spec.offset > 0) body["from"] = spec.offset;
  if (!spec.after.is_null()) body["search_after"] = spec.after;
  if (needs_blank_key(spec))
    body["sort"].push_back(sort_entry({{.name = std::string(blank_key)}}, spec.reverse));
  const Field* id = schema.find(canonical_name(id_field));
  spec.sort.push_back({{.name = id ? values_name(*id) : std::string(id_field)}});
  for (const SortKey& key : spec.sort) body["sort"].push_back(sort_entry(key, spec.reverse));
  // An id may recur in the indices behind a pattern or alias, and a cursor would skip its twins.
  body["sort"].push_back(json_object("_index", spec.reverse ? "desc" : "asc"));

  Json& source = body["_source"];
  for (const Field& field : spec.fields) source.push_back(source_name(field));
  if (spec.fields.empty()) source = false;

  Strings searched;
  collect_text_fields(probe.scope->filter, searched);
  if (!searched.empty()) body["track_scores"] = true;
  if (spec.highlight && !searched.empty()) {
    Json& highlight = body["highlight"];
    highlight["pre_tags"].push_back(match_start);
    highlight["post_tags"].push_back(match_end);
    for (const std::string& field : searched) highlight["fields"][field] = Json::object();
  }
  return dump(body);
}

Decoded<std::vector<Answer>> read_hits(const Probe& probe, const Schema& schema,
                                       const Reply& reply) {
  auto hits = std::make_unique<OpenSearchHits>();
  if (auto failure = keep_reply(reply, *hits)) return *failure;
  const Value body = hits->document.root();
  std::vector<Answer> answers(1);
  if (auto failure = failure_of(reply, body)) return *failure;
  if (auto failure = read_summary(body, answers[0])) return *failure;
  if (auto failure = take_rows(body["hits"]["hits"], "", "_id", "sort", *hits)) return *failure;
  if (is_in_doubt(probe.scope->filter, schema)) {
    const auto possible = body["aggregations"][all_records]["doc_count"].count();
    if (!possible) return wrong_shape("the doc_count of an aggregation");
    const Count sure = std::min(*possible, answers[0].count);
    allow_for_unindexed(*possible - sure, probe.measure, answers[0]);
  }
  hits->max_score = body["hits"]["max_score"].number();
  answers[0].keep(std::move(hits));
  return answers;
}

}  // namespace crosstally::opensearch
