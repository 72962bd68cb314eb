#include <array>

#include "crosstally/kinds/opensearch/protocol.hpp"

namespace crosstally::opensearch {
namespace {

// What a word finds in a field whose analyser drops it.
enum class StopWord : std::uint8_t { matches_all, matches_none };

// Past this many fields, a second clause for each would eat into the node's limit on clauses.
constexpr std::size_t most_fields_to_drop_a_word = 16;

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
  // One of the indices behind a pattern may lack the path.
  nested["ignore_unmapped"] = true;
  return json_object("nested", std::move(nested));
}

Json range_query(const Filter& range, const Field& field) {
  Json settings = Json::object();
  if (field.type == FieldType::date) {
    // Overrides the format of the field's mapping.
    settings["format"] = "strict_date_optional_time";
    if (range.lower) settings["gte"] = format_iso(range.lower->number.value_or(0));
    if (const auto end = end_of_dates(range)) settings["lt"] = format_iso(*end);
  } else {
    if (range.lower) settings[range.lower->inclusive ? "gte" : "gt"] = bound_json(*range.lower);
    if (range.upper) settings[range.upper->inclusive ? "lte" : "lt"] = bound_json(*range.upper);
  }
  return on_field("range", range, std::move(settings));
}

Json pattern_query(const Filter& pattern, const Field& field) {
  const bool ignores_case = pattern.op == Op::glob;
  // On doc values, OpenSearch's wildcard finds nothing once it is told to ignore case.
  if (ignores_case && !field.is_indexed) {
    Json settings = json_object("value", glob_as_regexp(pattern.values[0], true, "."));
    settings["flags"] = "NONE";
    return on_field("regexp", pattern, std::move(settings));
  }
  Json settings = json_object("value", pattern.values[0]);
  if (ignores_case) settings["case_insensitive"] = true;
  return on_field("wildcard", pattern, std::move(settings));
}

Json text_query(const Filter& text, StopWord stop_word) {
  const TextTerm term = text_term(text);
  Json settings = json_object("query", term.text);
  if (term.match != Match::phrase) settings["operator"] = "and";
  if (term.match == Match::fuzzy) {
    settings["fuzziness"] = "AUTO";
    settings["lenient"] = true;  // a constant_keyword would refuse it
  }
  if (term.match != Match::prefix && stop_word == StopWord::matches_all) {
    settings["zero_terms_query"] = "all";
  }
  constexpr auto types =
      std::to_array<std::string_view>({"match", "match_phrase", "match_bool_prefix", "match"});
  return on_field(types[static_cast<std::size_t>(term.match)], text, std::move(settings));
}

class QueryWriter {
 public:
  explicit QueryWriter(const Schema& schema) : schema_(schema) {}

  MaybeProblem problem;

  // `path` is the nested path that the query already stands in.
  Json write(const Filter& filter, const std::string& path,
             StopWord stop_word = StopWord::matches_all) {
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
      return within(field.nested_path == path ? "" : field.nested_path,
                    write_leaf(filter, field, stop_word));
    }
    if (filter.op == Op::any_of) return write_any(filter.children, path);
    const bool is_child = filter.op == Op::same_child;
    Json clauses;
    for (const Filter& child : filter.children) {
      Strings scored;
      collect_text_fields(child, scored);
      const std::string_view occurrence = filter.op == Op::none_of ? "must_not"
                                          : scored.empty()         ? "filter"
                                                                   : "must";
      clauses[occurrence].push_back(write(child, is_child ? filter.field : path));
    }
    return within(is_child ? filter.field : "", json_object("bool", std::move(clauses)));
  }

 private:
  // A stop word must not empty the result. But where one field drops a word that another keeps, it
  // must not match every record either: it is passed over only if all the fields drop it.
  Json write_any(const std::vector<Filter>& choices, const std::string& path) {
    Json clauses;
    for (const Filter& choice : choices)
      clauses.push_back(write(choice, path, StopWord::matches_none));
    const auto is_text = [](const Filter& choice) { return choice.op == Op::text; };
    if (choices.size() <= most_fields_to_drop_a_word && std::ranges::all_of(choices, is_text)) {
      Json in_each;
      for (const Filter& choice : choices) in_each.push_back(write(choice, path));
      clauses.push_back(boolean("filter", std::move(in_each)));
    }
    return boolean("should", std::move(clauses));
  }

  static Json write_leaf(const Filter& clause, const Field& field, StopWord stop_word) {
    if (clause.op == Op::terms) return on_field("terms", clause, clause.values);
    if (clause.op == Op::range) return range_query(clause, field);
    if (clause.op == Op::text) return text_query(clause, stop_word);
    if (clause.op == Op::missing) {
      return boolean("must_not", json_object("exists", json_object("field", field.name)));
    }
    return pattern_query(clause, field);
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
