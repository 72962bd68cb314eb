#include "crosstally/kinds/arranger/columns.hpp"

#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/served.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::arranger {
namespace {

constexpr std::string_view extremes_alias = "checkLists";

// The document type, `hits`, `edges` and `node`.
constexpr std::size_t depth_of_node = 4;

Strings name_segments(std::string_view name) {
  Strings segments(1);
  for (const char c : name) {
    if (c == '.') {
      segments.emplace_back();
    } else {
      segments.back() += c;
    }
  }
  return segments;
}

std::vector<const Field*> columns_that_may_be_cut(const HitsSpec& spec, const Schema& schema) {
  std::vector<const Field*> columns;
  const Version version = notes_of(schema).version;
  if (version == Version::two || version == Version::three_zero || is_served(schema))
    return columns;
  for (const Field& column : spec.fields) {
    const bool is_sortable = column.type != FieldType::text && !column.guessed;
    if (is_sortable && !column.has_children() && !notes_of(column).is_marked_list &&
        !select_column(column, schema).empty()) {
      columns.push_back(&column);
    }
  }
  return columns;
}

// A column in which a hit has a single value, though its record has several.
const Field* find_cut_column(const Hits& hits, const HitsSpec& spec, const Schema& schema,
                             Value extremes) {
  const std::vector<const Field*> columns = columns_that_may_be_cut(spec, schema);
  std::map<std::string_view, std::size_t> rows;  // by id
  for (std::size_t row = 0; row < hits.rows.size(); ++row) {
    rows[hits.rows[row]["node"]["id"].text()] = row;
  }
  for (const Value edge : extremes["edges"]) {
    std::vector<std::string_view> keys;
    for (const Value key : edge["searchAfter"]) keys.push_back(key.text());
    const std::size_t id = spec.sort.size();
    if (keys.size() != id + 1 + 2 * columns.size() || !rows.contains(keys[id])) continue;
    Json shown;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (keys[id + 1 + 2 * i] == keys[id + 2 + 2 * i]) continue;
      if (shown.is_null()) shown = hits.content(rows[keys[id]], spec)["fields"];
      if (!shown[canonical_name(columns[i]->name)].is_array()) return columns[i];
    }
  }
  return nullptr;
}

// Arranger fetches `ca19_9` from the index for `ca19-9`, and so finds nothing.
bool is_lost_by_name(const Field& column, const Hits& hits, const HitsSpec& spec) {
  const std::string outermost = name_segments(column.name)[0];
  if (graphql_name(outermost) == outermost) return false;
  for (std::size_t row = 0; row < hits.rows.size(); ++row) {
    if (hits.content(row, spec)["fields"].contains(canonical_name(column.name))) return false;
  }
  return !hits.rows.empty();
}

}  // namespace

// GraphQL merges the selections of fields that share a parent.
std::string select_column(const Field& field, const Schema& schema) {
  std::string selection = " ";
  std::string path;
  for (const std::string& segment : name_segments(field.name)) {
    if (!path.empty()) {
      selection += path == field.nested_path || schema.is_nested(path) ? "{hits{edges{node{" : "{";
      path += '.';
    }
    path += segment;
    selection += graphql_name(segment);
  }
  const auto opened = static_cast<std::size_t>(std::ranges::count(selection, '{'));
  if (depth_of_node + opened + 1 > notes_of(schema).most_depth) return {};
  return selection.append(opened, '}');
}

std::string column_name(const Field& field) {
  Strings segments = name_segments(field.name);
  for (std::string& segment : segments) segment = graphql_name(segment);
  return canonical_name(join(segments, "."));
}

void add_list_check(const HitsSpec& spec, const Schema& schema, std::string_view arguments,
                    Json order, Query& query) {
  const std::vector<const Field*> columns = columns_that_may_be_cut(spec, schema);
  if (columns.empty()) return;
  Json after = spec.after;
  for (const Field* column : columns) {
    for (const std::string_view mode : {"min", "max"}) {
      Json key = json_object("fieldName", column->name);
      key["order"] = "asc";
      key["missing"] = "last";
      key["mode"] = mode;
      order.push_back(std::move(key));
      // The last of all values, so that the search resumes after the same hit.
      const bool is_keyword = column->type == FieldType::keyword;
      if (after.is_array()) after.push_back(is_keyword ? Json() : Json(beyond_integers));
    }
  }
  const std::string sort = query.sort("listsOrder", std::move(order));
  const std::string resume = query.variable("listsAfter", "JSON", std::move(after));
  query.search(extremes_alias, concat({"hits(", arguments, ",sort:", sort, ",searchAfter:", resume,
                                       "){edges{searchAfter}}"}));
}

MaybeProblem find_lost_column(const Hits& hits, const HitsSpec& spec, const Schema& schema,
                              const Results& results) {
  for (const Field& column : spec.fields) {
    if (select_column(column, schema).empty()) {
      return Problem{reason::partial,
                     concat({"The node's hits lack ", quote(column.name),
                             ", which lies deeper than its queries may go: leave it out of "
                             "fields, or ask the node's operator to raise maxDepth."})};
    }
    if (!is_served(schema) && is_lost_by_name(column, hits, spec)) {
      return Problem{reason::partial,
                     concat({"The node's hits lack ", quote(column.name),
                             ": Arranger cannot return a field that GraphQL cannot name."})};
    }
  }
  const Field* cut = find_cut_column(hits, spec, schema, results[extremes_alias]);
  return cut ? unreadable_lists(cut->name) : MaybeProblem();
}

Problem unreadable_lists(std::string_view field) {
  return {reason::partial, concat({"The node cannot return the lists in ", quote(field),
                                   ": its operator must mark the field isArray."})};
}

}  // namespace crosstally::arranger
