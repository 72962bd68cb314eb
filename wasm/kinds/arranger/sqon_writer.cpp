#include "crosstally/kinds/arranger/sqon_writer.hpp"

#include <cmath>

#include "crosstally/json/parse.hpp"
#include "crosstally/kinds/arranger/date_bounds.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/regexps.hpp"
#include "crosstally/kinds/arranger/served.hpp"
#include "crosstally/plan/hits.hpp"

namespace crosstally::arranger {
namespace {

Json clause(std::string_view op, const Field& field, Json value) {
  return sqon_clause(op, field.name, std::move(value));
}

// The `value` lists that a leaf needs; it matches where any does. Arranger splits a list that
// mixes special values wrongly under `not-in`, so each has its own. `wants_one` packs them tighter.
std::vector<Strings> value_lists(const Filter& filter, const Field& field, bool wants_one) {
  if (filter.op == Op::missing) return {{std::string(missing_key)}};
  if (filter.op == Op::stored_set) return {filter.values};
  if (filter.op == Op::pattern) return {{pattern_regexp(filter.values[0])}};
  if (filter.op == Op::loose_terms || filter.op == Op::other_than) {
    std::vector<Strings> lists;
    for (std::string& regexp : loose_value_regexps(filter.values, filter.op == Op::other_than)) {
      lists.push_back({std::move(regexp)});
    }
    return lists;
  }
  if (filter.op == Op::glob) return {{caseless_regexp(filter.values[0])}};

  const bool is_normalized = notes_of(field).spelling == Spelling::normalized;
  const bool needs_regexps =
      is_normalized || (wants_one && std::ranges::any_of(filter.values, is_misread_as_special));
  Strings plain;
  Strings special;
  for (const std::string& value : filter.values) {
    (needs_regexps || is_misread_as_special(value) ? special : plain).push_back(value);
  }
  std::vector<Strings> lists;
  if (!plain.empty()) lists.push_back(std::move(plain));
  // The check for a normalizer passes over special values, so they allow for one anyway.
  for (std::string& regexp : value_regexps(special, is_normalized || !needs_regexps)) {
    lists.push_back({std::move(regexp)});
  }
  return lists;
}

// The nested path that lies next below `path` on the way to `inner`.
std::string_view next_nested(std::string_view path, std::string_view inner, const Schema& schema) {
  for (auto dot = inner.find('.', path.size() + 1); dot != std::string_view::npos;
       dot = inner.find('.', dot + 1)) {
    if (schema.is_nested(inner.substr(0, dot))) return inner.substr(0, dot);
  }
  return inner;
}

// The nearest number that the field can hold inside an excluded bound, where that is known.
Bound include_bound(const Bound& bound, const Field& field, double inward) {
  if (bound.inclusive || !bound.number) return bound;
  if (field.storage == Storage::float64) {
    return number_bound(std::nextafter(*bound.number, inward * HUGE_VAL), true);
  }
  if (field.storage != Storage::float32) return bound;
  const auto toward = static_cast<float>(inward * HUGE_VAL);
  return number_bound(std::nextafter(static_cast<float>(*bound.number), toward), true);
}

Json comparison(const Field& field, const Bound& bound, bool is_lower) {
  // Arranger appends a time to any bound that looks like a day, on keywords too. The last text
  // before such a bound does not look like one, and `>` or `<=` that text means the same.
  if (!bound.number && bound.text.size() == 10 && parse_date(bound.text) &&
      bound.inclusive == is_lower) {
    std::string before = bound.text;
    --before.back();
    return clause(is_lower ? "gt" : "lte", field, before + "\U0010FFFF");
  }
  const std::string_view op =
      is_lower ? (bound.inclusive ? "gte" : "gt") : (bound.inclusive ? "lte" : "lt");
  return clause(op, field, bound_json(bound));
}

// Clauses that must all hold. `between` is preferred: only it holds both ends on one value of a
// list.
Json range_clauses(const Filter& range, const Field& field) {
  std::optional<Bound> lower = range.lower;
  std::optional<Bound> upper = range.upper;
  if (field.type == FieldType::date) {
    const auto bounds = date_bounds(range, field);
    if (!bounds) return list_of(clause("in", field, Json::array()));
    // `between` sorts its ends, which a day-first format may put in the wrong order.
    if (bounds->second < bounds->first) {
      return {clause("gte", field, bounds->first), clause("lte", field, bounds->second)};
    }
    return list_of(clause("between", field, Json::array({bounds->first, bounds->second})));
  }
  Json clauses = Json::array();
  if (lower && upper) {
    lower = include_bound(*lower, field, 1);
    upper = include_bound(*upper, field, -1);
    if (lower->number > upper->number) return list_of(clause("in", field, Json::array()));
    const Json ends = Json::array({bound_json(*lower), bound_json(*upper)});
    if (!lower->number || (ends[0].is_number() && ends[1].is_number())) {
      clauses.push_back(clause("between", field, ends));
    }
  }
  const bool is_between = !clauses.empty();
  if (lower && !(is_between && lower->inclusive))
    clauses.push_back(comparison(field, *lower, true));
  if (upper && !(is_between && upper->inclusive))
    clauses.push_back(comparison(field, *upper, false));
  return clauses;
}

class SqonWriter {
 public:
  explicit SqonWriter(const Schema& schema) : schema_(schema) {}

  MaybeProblem problem;

  Json write(const Filter& filter) {
    if (filter.op == Op::native) return write_native(filter);
    if (filter.op == Op::text) return write_text(filter);
    if (filter.is_leaf()) return write_leaf(filter);
    if (filter.op == Op::same_child) return write_same_child(filter);
    Json content = Json::array();
    for (const Filter& child : filter.children) {
      // Arranger reads not[not[x]] as not[x].
      const bool is_double = filter.op == Op::none_of && child.op == Op::none_of;
      content.push_back(is_double ? sqon_group("and", list_of(write(child))) : write(child));
    }
    return sqon_group(filter.op == Op::all_of   ? "and"
                      : filter.op == Op::any_of ? "or"
                                                : "not",
                      std::move(content));
  }

  Json write_child_clauses(const Filter& filter, bool is_negated) {
    Held held;
    hold_leaf(filter, is_negated, held);
    return problem ? Json() : std::move(held.clauses);
  }

 private:
  const Field& field_of(const Filter& filter) const {
    static const Field record_id{.name = std::string(record_id_field)};
    const Field* field = schema_.find(canonical_name(filter.field));
    return field ? *field : record_id;
  }

  // Arranger narrows a nested facet to the children that meet any clause on the same path, even a
  // negated one, unless that clause's own group pivots on the path.
  Json held_on(const Field& field, Json clauses) const {
    if (clauses.size() == 1 && !starts_like_parent(field)) return std::move(clauses[0]);
    return pivoted(std::move(clauses), field.nested_path, {&field});
  }

  // Only a pivot on the outermost nested path holds clauses together. It leaves deeper facets
  // narrowed, so a clause that every child meets is added for those.
  Json pivoted(Json clauses, std::string_view pivot,
               const std::vector<const Field*>& fields) const {
    if (clauses.size() > 1) pivot = schema_.outermost_nested(pivot);
    for (const Field* field : fields) {
      if (field->nested_path.size() <= pivot.size()) continue;
      clauses.push_back(clause("not-in", *field, Json::array()));
    }
    Json all = sqon_group("and", std::move(clauses), pivot);
    // Without a pivot, Arranger would lift the clauses out of `and` and into the root.
    const bool must_stay_inside = pivot.empty() && starts_like_parent(*fields[0]);
    return must_stay_inside ? sqon_group("or", list_of(std::move(all))) : all;
  }

  // Arranger also narrows a facet under `samples` by each clause at the root whose field starts
  // with those letters, such as `samples_count`, which no child meets.
  bool starts_like_parent(const Field& field) const {
    if (field.has_children()) return true;
    const Schema::Fields& all = schema_.fields();
    for (std::size_t length = 1; length <= field.name.size(); ++length) {
      const std::string parent = field.name.substr(0, length) + '.';
      const auto child = all.lower_bound(parent);
      if (child == all.end() || !child->first.starts_with(parent)) continue;
      if (child->second.has_children()) return true;
    }
    return false;
  }

  Json write_leaf(const Filter& filter) const {
    const Field& field = field_of(filter);
    if (filter.op == Op::range) return held_on(field, range_clauses(filter, field));
    if (filter.op == Op::glob) return write_glob(filter, field);
    Json choices = Json::array();
    for (const Strings& values : value_lists(filter, field, false)) {
      Json clauses = list_of(clause("in", field, values));
      if (filter.op == Op::missing && notes_of(field).long_values == LongValues::skipped) {
        clauses.push_back(sqon_group("not", list_of(sqon_skipped({field.name}))));
      }
      choices.push_back(held_on(field, std::move(clauses)));
    }
    return choices.size() == 1 ? std::move(choices[0]) : sqon_group("or", std::move(choices));
  }

  // The `filter` operator heeds case on Arranger 2, and finds nothing in an OpenSearch keyword with
  // `index: false`. An expression does neither, but has a length limit and not every server takes
  // it.
  Json write_glob(const Filter& filter, const Field& field) const {
    Json glob = json_object("op", "filter");
    glob["content"]["fieldNames"].push_back(field.name);
    glob["content"]["value"] = filter.values[0];
    Json by_operator = held_on(field, list_of(std::move(glob)));
    const std::string regexp = caseless_regexp(filter.values[0]);
    if (field.type == FieldType::text || regexp.size() >= longest_regexp) return by_operator;
    Json by_regexp = held_on(field, list_of(clause("in", field, list_of(regexp))));
    return sqon_group("or", Json::array({std::move(by_operator), std::move(by_regexp)}));
  }

  // Arranger has no text search, but its globs meet the single words of an analysed field. So the
  // text is split here, much as the standard analyser splits it.
  Json write_text(const Filter& filter) {
    const TextTerm term = text_term(filter);
    if (term.match == Match::phrase || term.match == Match::fuzzy) {
      return refuse("An Arranger node matches words and prefixes, but no phrase or fuzzy word.");
    }
    const std::string text = concat({" ", fold_case(term.text), " "});
    Strings words(1);
    for (std::size_t i = 1; i + 1 < text.size(); ++i) {
      const char c = text[i];
      const bool is_in_number = is_digit(text[i - 1]) && is_digit(text[i + 1]);
      const bool is_in_word = is_letter(text[i - 1]) && is_letter(text[i + 1]);
      if (is_letter(c) || is_digit(c) || !is_ascii(c) || c == '_' ||
          (is_in_number && has(".,;'", {&c, 1})) || (is_in_word && has(".:'", {&c, 1}))) {
        words.back() += c;
      } else if (!words.back().empty()) {
        words.emplace_back();
      }
    }
    if (words.back().empty()) words.pop_back();
    if (term.match == Match::prefix) words.back() += '*';
    Json all = Json::array();
    for (const std::string& word : words)
      all.push_back(write_leaf(leaf(Op::glob, filter.field, {word})));
    return sqon_group("and", std::move(all));
  }

  // The clauses that one nested child must meet, and their fields.
  struct Held {
    Json clauses = Json::array();
    std::vector<const Field*> fields;
  };

  Json write_same_child(const Filter& filter) {
    Held held;
    hold_together(filter, held);
    if (problem) return {};
    if (held.fields.empty()) return write_has_child(filter.field);
    const std::string& pivot = filter.field.empty() ? held.fields[0]->nested_path : filter.field;
    return pivoted(std::move(held.clauses), pivot, held.fields);
  }

  // A pivot takes only plain clauses, and holds them to one child at every level of nesting. So it
  // can say that one grandchild meets them, but not that two may, or that none does.
  void hold_together(const Filter& group, Held& held) {
    std::vector<std::string_view> deeper_paths;
    for (const Filter& child : group.children) {
      const bool is_negated = child.op == Op::none_of;
      const Filter& inner = is_negated ? child.children[0] : child;
      const std::string& path = inner.is_leaf() ? field_of(inner).nested_path : inner.field;
      if (!inner.is_leaf() || (!group.field.empty() && path.size() > group.field.size())) {
        const std::string_view next = next_nested(group.field, path, schema_);
        if (is_negated || is_among(next, deeper_paths)) return refuse_on_one_child(inner.field);
        deeper_paths.push_back(next);
      }
      if (inner.is_leaf()) {
        hold_leaf(inner, is_negated, held);
      } else if (inner.children.empty()) {
        refuse_on_one_child(inner.field);
      } else {
        hold_together(inner, held);
      }
    }
  }

  void hold_leaf(const Filter& filter, bool is_negated, Held& held) {
    const Field& field = field_of(filter);
    if (!is_among(&field, held.fields)) held.fields.push_back(&field);
    if (filter.op == Op::range) {
      if (is_negated) return refuse_on_one_child(field.name);
      for (Json& part : range_clauses(filter, field)) held.clauses.push_back(std::move(part));
      return;
    }
    const std::vector<Strings> lists = value_lists(filter, field, !is_negated);
    if (lists.size() > 1 && !is_negated) return refuse_on_one_child(field.name);
    for (const Strings& values : lists) {
      held.clauses.push_back(clause(is_negated ? "not-in" : "in", field, values));
    }
  }

  // Every child meets `not-in []`.
  Json write_has_child(const std::string& path) {
    for (const auto& [name, field] : schema_.fields()) {
      if (path.empty() || field.nested_path != path) continue;
      return held_on(field, list_of(clause("not-in", field, Json::array())));
    }
    refuse_on_one_child(path);
    return {};
  }

  void refuse_on_one_child(std::string_view field) {
    refuse(concat({"Arranger cannot hold this clause on ", quote(field),
                   " to one nested child: move it out of the pivot."}));
  }

  Json write_native(const Filter& filter) {
    if (filter.field != "arranger") {
      return refuse(concat({"An Arranger node cannot run a native ", filter.field, " query."}));
    }
    return sqon_group("and", list_of(std::move(*parse_json(filter.values[0], {}, {}))));
  }

  Json refuse(std::string message) {
    problem = Problem{reason::unsupported, std::move(message)};
    return {};
  }

  const Schema& schema_;
};

}  // namespace

Json sqon_clause(std::string_view op, std::string_view field, Json value) {
  Json json = json_object("op", op);
  json["content"]["fieldName"] = field;
  json["content"]["value"] = std::move(value);
  return json;
}

Json sqon_group(std::string_view op, Json content, std::string_view pivot) {
  Json json = json_object("op", op);
  json["content"] = std::move(content);
  if (!pivot.empty()) json["pivot"] = pivot;
  return json;
}

Json list_of(Json item) {
  Json list = Json::array();
  list.push_back(std::move(item));
  return list;
}

Json sqon_skipped(const Strings& fields) { return sqon_clause("in", "_ignored", fields); }

Json sqon_holders(const Field& field) {
  return sqon_group("and", list_of(sqon_clause("not-in", field.name, list_of(missing_key))));
}

Json write_child_clauses(const Filter& clause, bool is_negated, const Schema& schema) {
  return SqonWriter(schema).write_child_clauses(clause, is_negated);
}

Result<Json> write_sqon(const Filter& filter, const Schema& schema) {
  if (filter.is_everything()) return Json();
  if (is_served(schema)) return sqon_group("and", list_of(served_sqon(filter)));
  SqonWriter writer(schema);
  Json sqon = writer.write(filter);
  if (writer.problem) return *writer.problem;
  // The root must be a group, and one without a pivot.
  return filter.op == Op::all_of ? sqon : sqon_group("and", list_of(std::move(sqon)));
}

}  // namespace crosstally::arranger
