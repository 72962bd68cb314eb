#include "crosstally/kinds/arranger/hits_query.hpp"

#include "crosstally/json/parse.hpp"
#include "crosstally/kinds/arranger/columns.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::arranger {
namespace {

// Arranger writes this for every integer that JavaScript cannot hold, "no value" among them.
constexpr std::string_view lost_integer = "-9223372036854775808";

// Arranger sorts within the longest nested path that starts a field's name, dot or no dot. So it
// looks for `samples_count` inside `samples`, and finds no values.
MaybeProblem check_sort_path(const Field& sorted, const Schema& schema) {
  for (const auto& [name, field] : schema.fields()) {
    const std::string& path = field.nested_path;
    if (path.size() <= sorted.nested_path.size() || !sorted.name.starts_with(path)) continue;
    return Problem{reason::unsupported,
                   concat({"Arranger cannot sort by ", quote(sorted.name),
                           ", whose name starts with that of the nested ", quote(path), "."})};
  }
  return {};
}

class ArrangerHits final : public Hits {
 public:
  // GraphQL refuses a list in a field that the node's configuration does not mark `isArray`, but
  // its error spells the list out. False for any other error.
  bool recover_list(Value error) {
    const std::string_view message = error["message"].text();
    const auto start = message.find("value: [");
    if (!has(message, " cannot represent ") || start == std::string_view::npos) return false;
    std::optional<Count> row;
    Strings names;
    for (const Value step : error["path"]) {
      if (row && step.is_string()) names.emplace_back(step.text());
      if (!row) row = step.count();
    }
    if (!row || names.empty()) return false;
    const std::string name = unwrapped(join(names, ".").substr(names[0].size()).erase(0, 1));
    auto list = parse_json(message.substr(message.find('[', start)), {}, {});
    if (!list) {
      unreadable = name;
      return true;
    }
    for (const Json& item : *list) lists_[format_count(*row)][name].push_back(item);
    return true;
  }

  Place place(std::size_t row, const HitsSpec& spec) const override {
    Place place{.id = rows[row]["node"]["id"].text()};
    for (const Value value : rows[row]["searchAfter"]) {
      if (place.sort.size() == spec.sort.size()) break;
      const SortKey& key = spec.sort[place.sort.size()];
      const Json stored = is_lost(value, key) ? stored_number(row, key) : Json();
      place.sort.push_back(stored.is_number() ? stored : lucene_sort_value(value, key));
    }
    return place;
  }

  Json mark(std::size_t row, const HitsSpec& spec) const override {
    Json mark = Json::array();
    for (const Value value : rows[row]["searchAfter"]) {
      const std::size_t i = mark.size();
      mark.push_back(to_json(value));
      if (i >= spec.sort.size() || !is_lost(value, spec.sort[i])) continue;
      if (!stored_number(row, spec.sort[i]).empty()) return {};
      mark[i] = spec.sort[i].descending ? -beyond_integers : beyond_integers;
    }
    return mark;
  }

  Json content(std::size_t row, const HitsSpec& spec) const override {
    Json found = Json::object();
    flatten(rows[row]["node"], "", false, found);
    Json fields = Json::object();
    for (auto& [name, value] : found.get_ref<Json::object_t&>()) {
      fields[unwrapped(name)] = std::move(value);
    }
    if (const auto lists = lists_.find(format_count(row)); lists != lists_.end()) {
      for (const auto& [name, list] : lists->get_ref<const Json::object_t&>()) fields[name] = list;
    }
    for (const Field& column : spec.fields) {
      if (is_aggregated_by_name(column.name)) continue;
      auto renamed = fields.get_ref<Json::object_t&>().extract(column_name(column));
      if (renamed) fields[canonical_name(column.name)] = std::move(renamed.mapped());
    }
    Json content = json_object("fields", std::move(fields));
    if (spec.paths) content["paths"] = find_paths(rows[row]["node"], {"hits", "edges", "node"});
    return content;
  }

  std::string unreadable;

 private:
  static bool is_lost(Value value, const SortKey& key) {
    return key.field.is_numeric() && value.text() == lost_integer;
  }

  Json stored_number(std::size_t row, const SortKey& key) const {
    if (key.field.type == FieldType::date) return {};
    return content(row, {})["fields"][column_name(key.field)];
  }

  static std::string unwrapped(std::string_view name) {
    return canonical_name(replace_all(name, ".hits.edges.node.", "."));
  }

  Json lists_ = Json::object();  // by row and field
};

// Later versions give no more hits than their `maxResultsWindow`, so a short page may not be the
// end.
bool may_have_more(const HitsSpec& spec, std::size_t rows, Count total, const Schema& schema) {
  if (rows == 0 || rows >= total) return false;
  if (spec.after.is_null()) return spec.offset + rows < total;
  const NodeNotes& notes = notes_of(schema);
  return notes.version != Version::two && rows >= notes.results_window;
}

}  // namespace

MaybeProblem write_hits(const Probe& probe, const Schema& schema, Query& query) {
  const HitsSpec& spec = *probe.hits;
  if (auto problem = check_sortable(spec)) return *problem;
  auto sqon = write_sqon(probe.scope->filter, schema);
  if (!sqon) return sqon.error();

  std::string selection = "id";
  for (const Field& field : spec.fields) selection += select_column(field, schema);
  Json sort = Json::array();
  const auto sort_by = [&](std::string_view name, bool descending) -> Json& {
    sort.push_back(json_object("fieldName", name));
    sort.back()["order"] = descending != spec.reverse ? "desc" : "asc";
    sort.back()["missing"] = spec.reverse ? "first" : "last";
    return sort.back();
  };
  for (const SortKey& key : spec.sort) {
    if (auto problem = check_sort_path(key.field, schema)) return *problem;
    sort_by(key.field.name, key.descending)["mode"] = key.descending ? "max" : "min";
    // Only the value itself tells a very large number from none.
    if (key.field.type == FieldType::number && key.field.nested_path.empty()) {
      selection += select_column(key.field, schema);
    }
  }
  sort_by("_id", false);
  const std::string arguments =
      concat({"filters:", query.filters("filters", std::move(*sqon)),
              ",first:", format_count(spec.limit), ",offset:", format_count(spec.offset)});
  const std::string order = query.sort("sort", sort);
  const std::string after = query.variable("after", "JSON", spec.after);
  query.search({}, concat({"hits(", arguments, ",sort:", order, ",searchAfter:", after,
                           "){total edges{searchAfter node{", selection, "}}}"}));
  add_list_check(spec, schema, arguments, std::move(sort), query);
  return {};
}

Decoded<std::vector<Answer>> read_hits(const Probe& probe, const Schema& schema, const Reply& reply,
                                       std::string_view document_type, const ReplyJudge& judge,
                                       const Masking& rules) {
  const HitsSpec& spec = *probe.hits;
  auto hits = std::make_unique<ArrangerHits>();
  if (auto failure = keep_reply(reply, *hits)) return *failure;
  const Value body = hits->document.root();
  if (auto failure = judge(body, [&](Value error) { return hits->recover_list(error); })) {
    return *failure;
  }

  const Results results(body, document_type, rules);
  const auto total = results.count("hits");
  const Value edges = results["hits"]["edges"];
  if (!total || !edges) return wrong_shape("hits.total or hits.edges");
  if (auto failure = take_rows(edges, "node", "id", "searchAfter", *hits)) return *failure;
  if (hits->rows.size() < spec.limit) {
    hits->has_more =
        may_have_more(spec, hits->rows.size(), results.masking().bounds_of(*total).most, schema);
  }
  std::vector<Answer> answers(1);
  answers[0].count = *total;
  answers[0].masking = results.masking();
  answers[0].caveat = hits->unreadable.empty() ? find_lost_column(*hits, spec, schema, results)
                                               : unreadable_lists(hits->unreadable);
  answers[0].keep(std::move(hits));
  return answers;
}

}  // namespace crosstally::arranger
