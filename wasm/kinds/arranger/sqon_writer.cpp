#include "crosstally/kinds/arranger/sqon_writer.hpp"

#include <cmath>

#include "crosstally/kinds/arranger/date_bounds.hpp"
#include "crosstally/plan/hits.hpp"

namespace crosstally::arranger {
namespace {

// Arranger reads an `in` value that holds `*` as a Lucene regular expression, after turning the
// first `*` (in later versions, each) into `.*`. So our expressions hold exactly one, to no
// effect, and spell a literal star as "between `)` and `+`, but neither".
constexpr std::string_view regexp_mark = "(*){0}";
constexpr std::string_view regexp_star = "([)-+]&[^)+])";
constexpr std::string_view regexp_any_run = ".{0,}";

bool is_misread_as_special(std::string_view value) {
  return has(value, "*") || has(value, "set_id:") || has(value, missing_key);
}

std::string regexp_of_glob(std::string_view glob) {
  std::string regexp;
  for (std::size_t i = 0; i < glob.size(); ++i) {
    if (glob[i] == '*') {
      regexp += regexp_any_run;
      continue;
    }
    if (glob[i] == '\\' && i + 1 < glob.size()) ++i;
    const char c = glob[i];
    if (c == '*') {
      regexp += regexp_star;
      continue;
    }
    if (is_ascii(c) && !is_letter(c) && !is_digit(c)) regexp += '\\';
    regexp += c;
  }
  return regexp;
}

Json clause(std::string_view op, const Field& field, Json value) {
  Json json = json_object("op", op);
  json["content"]["fieldName"] = field.name;
  json["content"]["value"] = std::move(value);
  return json;
}

Json group(std::string_view op, Json content, std::string_view pivot = {}) {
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

// The `value` lists that a leaf needs; it matches where any does. Arranger splits a list that
// mixes special values wrongly under `not-in`, so each has its own.
std::vector<Strings> value_lists(const Filter& filter, bool as_one) {
  if (filter.op == Op::missing) return {{std::string(missing_key)}};
  if (filter.op == Op::stored_set) return {filter.values};
  if (filter.op == Op::pattern) return {{concat({regexp_of_glob(filter.values[0]), regexp_mark})}};

  const Strings& values = filter.values;
  if (as_one && std::any_of(values.begin(), values.end(), is_misread_as_special)) {
    Strings choices;
    for (const auto& value : values) choices.push_back(regexp_of_glob(escape_glob(value)) + "()");
    return {{concat({"(", join(choices, "|"), ")", regexp_mark})}};
  }
  std::vector<Strings> lists(1);
  for (const std::string& value : values) {
    if (is_misread_as_special(value)) {
      lists.push_back({concat({regexp_of_glob(escape_glob(value)), regexp_mark})});
    } else {
      lists[0].push_back(value);
    }
  }
  if (lists[0].empty()) lists.erase(lists.begin());
  return lists;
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
      content.push_back(is_double ? group("and", list_of(write(child))) : write(child));
    }
    return group(filter.op == Op::all_of   ? "and"
                 : filter.op == Op::any_of ? "or"
                                           : "not",
                 std::move(content));
  }

 private:
  const Field& field_of(const Filter& filter) const {
    return *schema_.find(canonical_name(filter.field));
  }

  // Arranger narrows a nested facet to the children that meet any clause on the same path, even a
  // negated one, unless that clause's own group pivots on the path.
  Json held_on(const Field& field, Json clauses) const {
    if (clauses.size() == 1 && !field.has_children()) return std::move(clauses[0]);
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
    return group("and", std::move(clauses), pivot);
  }

  Json write_leaf(const Filter& filter) const {
    const Field& field = field_of(filter);
    if (filter.op == Op::range) return held_on(field, range_clauses(filter, field));
    if (filter.op == Op::glob) {
      Json glob = json_object("op", "filter");
      glob["content"]["fieldNames"].push_back(field.name);
      glob["content"]["value"] = filter.values[0];
      return held_on(field, list_of(std::move(glob)));
    }
    Json choices = Json::array();
    for (const Strings& values : value_lists(filter, false)) {
      choices.push_back(held_on(field, list_of(clause("in", field, values))));
    }
    return choices.size() == 1 ? std::move(choices[0]) : group("or", std::move(choices));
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
    return group("and", std::move(all));
  }

  // A pivot holds only plain clauses together, so no group may stand inside it.
  Json write_same_child(const Filter& filter) {
    std::string_view pivot = filter.field;
    std::vector<const Field*> fields;
    Json clauses = Json::array();
    for (const Filter& child : filter.children) {
      const bool is_negated = child.op == Op::none_of;
      const Filter& inner = is_negated ? child.children[0] : child;
      const Field& field = field_of(inner);
      if (pivot.empty()) pivot = field.nested_path;
      if (!is_among(&field, fields)) fields.push_back(&field);
      if (inner.op == Op::glob || (inner.op == Op::range && is_negated)) {
        return refuse(concat({"Arranger cannot hold this clause on ", quote(field.name),
                              " to one nested child: use some-not-in, or no pivot."}));
      }
      if (inner.op == Op::range) {
        for (Json& part : range_clauses(inner, field)) clauses.push_back(std::move(part));
        continue;
      }
      for (const Strings& values : value_lists(inner, !is_negated)) {
        clauses.push_back(clause(is_negated ? "not-in" : "in", field, values));
      }
    }
    return pivoted(std::move(clauses), pivot, fields);
  }

  Json write_native(const Filter& filter) {
    if (filter.field != "arranger") {
      return refuse(concat({"An Arranger node cannot run a native ", filter.field, " query."}));
    }
    return group("and", list_of(std::move(*parse_json(filter.values[0], {}, {}))));
  }

  Json refuse(std::string message) {
    problem = Problem{reason::unsupported, std::move(message)};
    return {};
  }

  const Schema& schema_;
};

}  // namespace

Result<Json> write_sqon(const Filter& filter, const Schema& schema) {
  if (filter.is_everything()) return Json();
  SqonWriter writer(schema);
  Json sqon = writer.write(filter);
  if (writer.problem) return *writer.problem;
  // The root must be a group, and one without a pivot.
  return filter.op == Op::all_of ? sqon : group("and", list_of(std::move(sqon)));
}

}  // namespace crosstally::arranger
