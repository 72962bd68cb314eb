#include <array>

#include "crosstally/kinds/opensearch/protocol.hpp"

namespace crosstally::opensearch {
namespace {

Json boolean(std::string_view occurrence, Json clauses) {
  return json_object("bool", json_object(occurrence, std::move(clauses)));
}

Json on_field(std::string_view type, const Filter& clause, Json settings) {
  return json_object(type, json_object(clause.field, std::move(settings)));
}

Json within(const std::string& nested_path, Json query) {
  if (nested_path.empty()) return query;
  Json nested = json_object("path", nested_path);
  nested["query"] = std::move(query);
  return json_object("nested", std::move(nested));
}

Json range_query(const Filter& range, const Field& field) {
  const bool is_date = field.type == FieldType::date;
  const auto value = [&](const Bound& bound) {
    return is_date ? Json(format_iso(bound.number.value_or(0))) : bound_json(bound);
  };
  // Overrides the format of the field's mapping.
  Json settings = is_date ? json_object("format", "strict_date_optional_time") : Json::object();
  if (range.lower) settings[range.lower->inclusive ? "gte" : "gt"] = value(*range.lower);
  if (range.upper) settings[range.upper->inclusive ? "lte" : "lt"] = value(*range.upper);
  return on_field("range", range, std::move(settings));
}

Json text_query(const Filter& text) {
  const TextTerm term = text_term(text);
  Json settings = json_object("query", term.text);
  if (term.match != Match::phrase) settings["operator"] = "and";
  if (term.match == Match::fuzzy) settings["fuzziness"] = "AUTO";
  // A stop word must not empty the result.
  if (term.match != Match::prefix) settings["zero_terms_query"] = "all";
  constexpr auto types =
      std::to_array<std::string_view>({"match", "match_phrase", "match_bool_prefix", "match"});
  return on_field(types[static_cast<std::size_t>(term.match)], text, std::move(settings));
}

class QueryWriter {
 public:
  explicit QueryWriter(const Schema& schema) : schema_(schema) {}

  Check problem;

  // `path` is the nested path that the query already stands in.
  Json write(const Filter& filter, const std::string& path) {
    if (filter.is_everything()) return json_object("match_all", Json::object());
    if (filter.is_nothing()) return json_object("match_none", Json::object());
    if (filter.op == Op::native &&
        (filter.field == "opensearch" || filter.field == "elasticsearch")) {
      return std::move(*parse_json(filter.values[0], {}, {}));
    }
    if (filter.op == Op::native || filter.op == Op::stored_set) {
      problem = Problem{reason::unsupported,
                        "An OpenSearch node cannot run another kind's native query or stored set."};
      return {};
    }
    if (filter.is_leaf()) {
      const Field& field = *schema_.find(canonical_name(filter.field));
      return within(field.nested_path == path ? "" : field.nested_path, write_leaf(filter, field));
    }
    const bool is_child = filter.op == Op::same_child;
    Json clauses;
    for (const Filter& child : filter.children) {
      Strings scored;
      collect_text_fields(child, scored);
      const std::string_view occurrence = filter.op == Op::any_of    ? "should"
                                          : filter.op == Op::none_of ? "must_not"
                                          : scored.empty()           ? "filter"
                                                                     : "must";
      clauses[occurrence].push_back(write(child, is_child ? filter.field : path));
    }
    return within(is_child ? filter.field : "", json_object("bool", std::move(clauses)));
  }

 private:
  static Json write_leaf(const Filter& clause, const Field& field) {
    if (clause.op == Op::terms) return on_field("terms", clause, clause.values);
    if (clause.op == Op::range) return range_query(clause, field);
    if (clause.op == Op::text) return text_query(clause);
    if (clause.op == Op::missing) {
      return boolean("must_not", json_object("exists", json_object("field", field.name)));
    }
    Json settings = json_object("value", clause.values[0]);
    if (clause.op == Op::glob) settings["case_insensitive"] = true;
    return on_field("wildcard", clause, std::move(settings));
  }

  const Schema& schema_;
};

}  // namespace

Result<Json> write_query(const Filter& filter, const Schema& schema) {
  QueryWriter writer(schema);
  Json query = writer.write(filter, "");
  if (writer.problem) return *writer.problem;
  return query;
}

}  // namespace crosstally::opensearch
