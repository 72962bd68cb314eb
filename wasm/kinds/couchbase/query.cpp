#include <cmath>
#include <limits>

#include "crosstally/filter/loose.hpp"
#include "crosstally/json/parse.hpp"
#include "crosstally/kinds/couchbase/protocol.hpp"

namespace crosstally::couchbase {
namespace {

constexpr std::size_t most_disjuncts = 1'000;
// Dates are stored as 64-bit nanoseconds, and a bound outside these years is refused.
constexpr double first_storable = -9'214'560'000'000;  // 1678-01-01
constexpr double last_storable = 9'214'646'400'000;    // 2262-01-01

Json any_of(Json queries) {
  if (queries.size() == 1) return std::move(queries[0]);
  if (queries.size() <= most_disjuncts) return json_object("disjuncts", std::move(queries));
  Json groups = Json::array();
  for (std::size_t i = 0; i < queries.size(); ++i) {
    groups[i / most_disjuncts]["disjuncts"].push_back(std::move(queries[i]));
  }
  return any_of(std::move(groups));
}

Json match_all() { return json_object("match_all", Json::object()); }

// Alone, `must_not` can match nothing where a partition has no term that it excludes.
Json negation(Json excluded) {
  Json query;
  query["must"]["conjuncts"].push_back(match_all());
  query["must_not"]["disjuncts"].push_back(std::move(excluded));
  return query;
}

Json on_field(const Field& field, std::string_view key, Json value) {
  Json query = json_object(key, std::move(value));
  query["field"] = values_name(field);
  return query;
}

// The start is included and the end is not.
Json dates_query(const Field& field, double start, std::optional<double> end) {
  Json query = json_object("field", field.name);
  const auto set = [&](std::string_view key, double given) {
    const double instant = std::clamp(given, first_storable, last_storable);
    query[key] = format_iso(instant);
    if (std::fmod(instant, 1'000) == 0) return;
    // Couchbase 7.1 and 7.2 cut a bound to whole seconds on its way to other servers. So "before
    // 1 ms past ten" is written "up to 0.999999 ms past ten", which then still takes in ten.
    query[key] = replace_all(format_iso(instant - 1), "Z", "999999Z");
    query[concat({"inclusive_", key})] = key == "end";
  };
  set("start", start);
  if (end) set("end", *end);
  return query;
}

Json range_query(const Field& field, const Filter& range) {
  if (field.type == FieldType::date) {
    return dates_query(field, range.lower ? range.lower->number.value_or(0) : first_storable,
                       end_of_dates(range));
  }
  Json query = json_object("field", values_name(field));
  const auto set = [&](const std::optional<Bound>& bound, std::string_view key) {
    if (!bound) return;
    query[key] = field.is_numeric() ? json_number(bound->number.value_or(0)) : Json(bound->text);
    query[concat({"inclusive_", key})] = bound->inclusive;
  };
  set(range.lower, "min");
  set(range.upper, "max");
  return query;
}

// `wildcard` knows no escapes, cannot ignore case, and does not match across a line break.
Json glob_query(const Field& field, std::string_view glob, bool ignores_case) {
  return on_field(field, "regexp", glob_as_regexp(glob, ignores_case, "(?s:.)"));
}

Json equals(const Field& field, const std::string& value) {
  if (field.type == FieldType::boolean) return on_field(field, "bool", value == "true");
  if (!field.is_numeric()) return on_field(field, "term", value);
  const Bound bound = number_bound(parse_number(value).value_or(0), true);
  return range_query(field, {.lower = bound, .upper = bound});
}

// There is no query for "has a value", so this one covers every value.
Json any_value(const Field& field) {
  if (field.type == FieldType::boolean) {
    return any_of(Json::array({equals(field, "true"), equals(field, "false")}));
  }
  if (!field.is_numeric()) return glob_query(field, "*", false);
  return range_query(field, {.lower = number_bound(std::numeric_limits<double>::lowest(), true)});
}

Json words_query(const Field& field, const TextTerm& term) {
  if (term.match == Match::phrase) return on_field(field, "match_phrase", term.text);
  if (term.match == Match::prefix) return on_field(field, "prefix", fold_case(term.text));
  Json query = on_field(field, "match", term.text);
  query["operator"] = "and";
  if (term.match == Match::fuzzy) {
    const auto letters = std::count_if(term.text.begin(), term.text.end(),
                                       [](char c) { return !is_continuation(c); });
    query["fuzziness"] = letters < 3 ? 0 : letters < 6 ? 1 : 2;
  }
  return query;
}

Json leaf_query(const Filter& clause, const Field& field) {
  if (clause.op == Op::range) return range_query(field, clause);
  if (clause.op == Op::missing) return negation(any_value(field));
  if (clause.op == Op::text) return words_query({.name = field.name}, text_term(clause));
  if (clause.op == Op::loose_terms) {
    Json choices = Json::array();
    for (std::string& regexp : loose_regexps(clause.values)) {
      choices.push_back(on_field(field, "regexp", std::move(regexp)));
    }
    return any_of(std::move(choices));
  }
  if (clause.op != Op::terms) return glob_query(field, clause.values[0], clause.op == Op::glob);
  Json choices = Json::array();
  for (const std::string& value : clause.values) choices.push_back(equals(field, value));
  return any_of(std::move(choices));
}

}  // namespace

Result<Json> write_query(const Filter& filter, const Schema& schema) {
  if (filter.is_everything()) return match_all();
  if (filter.op == Op::native && filter.field == kind_name)
    return parse_json(filter.values[0], {}, {});
  if (filter.op == Op::native || filter.op == Op::stored_set || filter.op == Op::same_child) {
    return Problem{reason::unsupported,
                   "A Couchbase node cannot run another kind's native query, a stored set, or "
                   "clauses on one nested child."};
  }
  if (filter.is_leaf()) {
    const Field* field = schema.find(canonical_name(filter.field));
    return field ? leaf_query(filter, *field) : json_object("ids", filter.values);
  }
  Json queries = Json::array();
  for (const Filter& child : filter.children) {
    auto query = write_query(child, schema);
    if (!query) return query;
    queries.push_back(std::move(*query));
  }
  return filter.op == Op::all_of   ? json_object("conjuncts", std::move(queries))
         : filter.op == Op::any_of ? any_of(std::move(queries))
                                   : negation(any_of(std::move(queries)));
}

}  // namespace crosstally::couchbase
