// One clause on one field, as query DSL.
#include <array>

#include "crosstally/filter/loose.hpp"
#include "crosstally/kinds/opensearch/query.hpp"
#include "crosstally/kinds/opensearch/rounding.hpp"

namespace crosstally::opensearch {
namespace {

// What dynamic mapping sets. It is assumed of a twin whose mapping could not be read.
constexpr std::size_t usual_ignore_above = 256;
// Each word is a clause, and a node takes only so many.
constexpr std::size_t most_values_by_words = 8;
constexpr std::size_t most_bytes_by_words = 1'000;

// The server normalizes the values of every query, so only a script can compare them as given.
constexpr std::string_view holds_value_script =
    "for (def value : doc[params.field]) { if (params.wanted.containsKey(value)) return true; } "
    "return false;";

Json exists(std::string_view name) { return json_object("exists", json_object("field", name)); }
Json lacks(std::string_view name) { return boolean("must_not", exists(name)); }

bool is_too_long(std::string_view value, const FieldNotes& notes) {
  const bool is_limit_unknown = notes.ignore_above == 0;
  if (is_limit_unknown && (notes.words.empty() || notes.ignored_as.empty())) return false;
  // The server counts UTF-16 units.
  std::size_t units = 0;
  for (const char c : value) {
    if (!is_continuation(c)) units += static_cast<unsigned char>(c) >= 0xF0 ? 2 : 1;
  }
  return units > (is_limit_unknown ? usual_ignore_above : notes.ignore_above);
}

// At least the documents in which a text field holds one of the values. Null without values.
Json words_of_any(const Strings& values, const std::string& words) {
  const auto is_long = [](const std::string& value) { return value.size() > most_bytes_by_words; };
  if (values.size() > most_values_by_words || std::ranges::any_of(values, is_long)) {
    return exists(words);
  }
  Json choices;
  for (const std::string& value : values) {
    Json settings = json_object("query", value);
    settings["operator"] = "and";
    settings["zero_terms_query"] = "all";
    choices.push_back(on_field("match", words, std::move(settings)));
  }
  return values.empty() ? Json() : boolean("should", std::move(choices));
}

// The documents that may hold one of the values without its being indexed.
Json skipped_terms_query(const Strings& values, const Field& field) {
  const FieldNotes& notes = notes_of(field);
  Strings too_long;
  Strings others;
  for (const std::string& value : values) {
    if (is_too_long(value, notes)) {
      too_long.push_back(value);
    } else if (!notes.words.empty()) {
      others.push_back(value);
    }
  }
  if (notes.words.empty()) {
    return too_long.empty() ? Json() : json_object("match_all", Json::object());
  }
  // A twin also lacks the short values of records that were indexed before it was mapped.
  return one_or_other(words_of_any(too_long, notes.words),
                      but_not(words_of_any(others, notes.words), exists(values_name(field))));
}

// The documents in whose own bucket one of the values is counted.
Json normalized_terms_query(const Strings& values, const Field& field) {
  const std::string& name = values_name(field);
  Json fixed;
  Json script = json_object("source", holds_value_script);
  script["params"]["field"] = name;
  Json& wanted = script["params"]["wanted"];
  for (const std::string& value : values) {
    if (std::ranges::binary_search(notes_of(field).fixed_values, value)) {
      fixed["terms"][name].push_back(value);
    } else {
      wanted[value] = true;
    }
  }
  if (wanted.is_null()) return fixed;
  Json clauses;
  clauses.push_back(on_field("terms", name, values));
  clauses.push_back(on_field("script", "script", std::move(script)));
  return one_or_other(boolean("filter", std::move(clauses)), std::move(fixed));
}

// Whether the field can tell this number from those around it.
bool is_held_exactly(double number, const Field& field) {
  return written_number(stored_number(number, field), field) == number;
}

Json terms_query(const Strings& values, const Field& field, Reading reading) {
  const bool is_sure = reading == Reading::surely;
  if (notes_of(field).has_normalizer) return normalized_terms_query(values, field);
  if (!is_coarse(field)) return on_field("terms", values_name(field), values);
  Json stored = Json::array();
  for (const std::string& value : values) {
    const double number = parse_number(value).value_or(0);
    if (!is_sure || is_held_exactly(number, field)) stored.push_back(stored_number(number, field));
  }
  return on_field("terms", values_name(field), std::move(stored));
}

// The server compares a bound with the rounded number, so that 0.07 would not be at most 0.07.
// `inward` is 1 for a lower bound and -1 for an upper.
Bound coarse_bound(const Bound& bound, double inward, const Field& field, Reading reading) {
  const double number = bound.number.value_or(0);
  const double stored = stored_number(number, field);
  const bool is_included =
      is_held_exactly(number, field) ? bound.inclusive : reading == Reading::possibly;
  const double factor = notes_of(field).scaling_factor;
  if (factor == 0) return number_bound(stored, is_included);
  // Halfway between two stored numbers, where the server's own scaling cannot tip it over.
  return number_bound(stored + (is_included ? -inward : inward) / (2 * factor), true);
}

Json range_query(const Filter& range, const Field& field, Reading reading) {
  Json settings = Json::object();
  const auto set = [&](const std::optional<Bound>& given, double inward, std::string_view op) {
    if (!given) return;
    const Bound bound = is_coarse(field) ? coarse_bound(*given, inward, field, reading) : *given;
    settings[concat({op, bound.inclusive ? "e" : ""})] = bound_json(bound);
  };
  if (field.type == FieldType::date) {
    // Overrides the format of the field's mapping.
    settings["format"] = "strict_date_optional_time";
    if (range.lower) settings["gte"] = format_iso(range.lower->number.value_or(0));
    if (const auto end = end_of_dates(range)) settings["lt"] = format_iso(*end);
  } else {
    set(range.lower, 1, "gt");
    set(range.upper, -1, "lt");
  }
  return on_field("range", values_name(field), std::move(settings));
}

Json loose_query(const Filter& clause, const Field& field) {
  const bool wants_others = clause.op == Op::other_than;
  Json choices;
  for (const std::string& regexp : loose_regexps(clause.values)) {
    Json settings = json_object("value", wants_others ? concat({"~(", regexp, ")"}) : regexp);
    settings["flags"] = wants_others ? "COMPLEMENT" : "NONE";
    choices.push_back(on_field("regexp", values_name(field), std::move(settings)));
  }
  return choices.size() == 1 ? std::move(choices[0]) : boolean("should", std::move(choices));
}

Json pattern_query(const Filter& pattern, const Field& field) {
  if (pattern.op == Op::loose_terms || pattern.op == Op::other_than) {
    return loose_query(pattern, field);
  }
  const bool ignores_case = pattern.op == Op::glob;
  // On doc values, OpenSearch's wildcard finds nothing once it is told to ignore case.
  if (ignores_case && !notes_of(field).is_indexed) {
    Json settings = json_object("value", glob_as_regexp(pattern.values[0], true, "."));
    settings["flags"] = "NONE";
    return on_field("regexp", values_name(field), std::move(settings));
  }
  Json settings = json_object("value", pattern.values[0]);
  if (ignores_case) settings["case_insensitive"] = true;
  return on_field("wildcard", values_name(field), std::move(settings));
}

// The documents that may fit a pattern by a value that is not indexed. In a list, a long value may
// lie beside short ones. It then shows only as a word that none of those accounts for.
Json skipped_pattern_query(const Filter& pattern, const Field& field) {
  const std::string& words = notes_of(field).words;
  const std::string& glob = pattern.values[0];
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c); };
  const auto start = std::ranges::find_if(glob, is_plain);
  const std::string letters(start, std::find_if_not(start, glob.end(), is_plain));
  if (words.empty() || letters.empty()) return skipped_query(field);
  const std::string anywhere = concat({"*", fold_case(letters), "*"});
  Json in_words = on_field("wildcard", words, anywhere.substr(glob.starts_with(letters) ? 1 : 0));
  Json in_values = pattern_query(leaf(Op::glob, field.name, {anywhere}), field);
  return one_or_other(skipped_query(field), but_not(std::move(in_words), std::move(in_values)));
}

Json text_query(const Filter& text, StopWord stop_word) {
  const TextTerm term = text_term(text);
  Json settings = json_object("query", term.text);
  if (term.match != Match::phrase) settings["operator"] = "and";
  if (term.match == Match::fuzzy) settings["fuzziness"] = "AUTO";
  if (term.match != Match::prefix && stop_word == StopWord::matches_all) {
    settings["zero_terms_query"] = "all";
  }
  constexpr auto types =
      std::to_array<std::string_view>({"match", "match_phrase", "match_bool_prefix", "match"});
  return on_field(types[static_cast<std::size_t>(term.match)], text.field, std::move(settings));
}

Json missing_query(const Field& field, Reading reading) {
  const FieldNotes& notes = notes_of(field);
  Json unindexed = lacks(values_name(field));
  if (!notes.words.empty()) return but_not(std::move(unindexed), exists(notes.words));
  // Nothing in the index tells a skipped value from none.
  const bool is_unproven = notes.ignore_above > 0 && reading == Reading::surely;
  return is_unproven ? json_object("match_none", Json::object()) : unindexed;
}

}  // namespace

Json one_or_other(Json one, Json other) {
  if (other.is_null()) return one;
  if (one.is_null()) return other;
  Json choices;
  choices.push_back(std::move(one));
  choices.push_back(std::move(other));
  return boolean("should", std::move(choices));
}

Json but_not(Json query, Json excluded) {
  if (query.is_null() || excluded.is_null()) return query;
  Json rest = boolean("filter", std::move(query));
  rest["bool"]["must_not"] = std::move(excluded);
  return rest;
}

Json skipped_query(const Field& field) {
  const FieldNotes& notes = notes_of(field);
  if (!notes.words.empty()) return but_not(exists(notes.words), exists(values_name(field)));
  return notes.ignore_above > 0 ? lacks(values_name(field)) : Json();
}

bool has_two_readings(const Filter& clause, const Field& field) {
  const FieldNotes& notes = notes_of(field);
  if (clause.op == Op::text) return false;
  if (clause.op == Op::missing) return notes.words.empty() && notes.ignore_above > 0;
  if (!notes.words.empty() || is_coarse(field)) return true;
  if (clause.op != Op::terms) return notes.ignore_above > 0;
  const auto is_skipped = [&](const std::string& value) { return is_too_long(value, notes); };
  return std::ranges::any_of(clause.values, is_skipped);
}

Json clause_query(const Filter& clause, const Field& field, Reading reading, StopWord stop_word) {
  if (clause.op == Op::text) return text_query(clause, stop_word);
  if (clause.op == Op::missing) return missing_query(field, reading);
  Json indexed = clause.op == Op::terms   ? terms_query(clause.values, field, reading)
                 : clause.op == Op::range ? range_query(clause, field, reading)
                                          : pattern_query(clause, field);
  if (reading == Reading::surely) return indexed;
  Json skipped = clause.op == Op::terms     ? skipped_terms_query(clause.values, field)
                 : clause.op == Op::pattern ? skipped_pattern_query(clause, field)
                                            : skipped_query(field);
  return one_or_other(std::move(indexed), std::move(skipped));
}

}  // namespace crosstally::opensearch
