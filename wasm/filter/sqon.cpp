#include "crosstally/filter/sqon.hpp"

#include <array>

#include "crosstally/base/dates.hpp"
#include "crosstally/base/limits.hpp"
#include "crosstally/network/schema.hpp"
#include "crosstally/reply/bucket_list.hpp"

namespace crosstally {
namespace {

constexpr std::string_view stored_set_prefix = "set_id:";

struct Alias {
  std::string_view alias;
  std::string_view op;
};

constexpr auto aliases = std::to_array<Alias>({{"=", "in"},
                                               {"==", "in"},
                                               {"===", "in"},
                                               {"!=", "not-in"},
                                               {"!==", "not-in"},
                                               {">", "gt"},
                                               {">=", "gte"},
                                               {"<", "lt"},
                                               {"<=", "lte"},
                                               {"wildcard", "filter"}});

constexpr auto operators = std::to_array<std::string_view>(
    {"and", "or", "not", "in", "not-in", "some-not-in", "all", "gt", "gte", "lt", "lte", "between",
     "other-than", "filter", "native", "has"});

// Orders the values of one comparison before the field's type is known.
bool is_below(const Bound& left, const Bound& right) {
  const auto left_number = parse_number(left.text);
  const auto right_number = parse_number(right.text);
  if (left_number && right_number) return *left_number < *right_number;
  const auto left_date = parse_date(left.text);
  const auto right_date = parse_date(right.text);
  // A day and an instant within it are in order whichever comes first.
  if (left_date && right_date) return left_date->last < right_date->first;
  return left.text < right.text;
}

class SqonReader {
 public:
  SqonReader(Mentions& mentions, bool counts_entities)
      : mentions_(mentions), counts_entities_(counts_entities) {}

  Filter read(const Input& sqon, std::size_t depth) {
    if (!sqon.json().is_object()) sqon.expected("a SQON object with op and content");
    if (depth > limits::filter_depth) over_limit(sqon, limits::filter_depth, " levels");
    count_clause(sqon);
    const std::string op = read_operator(sqon["op"]);
    const Input content = sqon["content"];
    if (sqon.failed()) return {};

    std::string pivot = canonical_name(sqon["pivot"].text_or(""));
    if (pivot == ".") pivot.clear();
    if (op == "and" || op == "or" || op == "not") {
      Filter group = read_group(op, content, pivot, depth);
      if (!group.field.empty()) check_pivot(group, sqon["pivot"]);
      return group;
    }

    if (op == "has") return read_has(sqon, depth);
    if (!content.json().is_object()) content.expected("an object with fieldName and value");
    if (op == "native") return read_native(content);
    if (op == "filter") return read_globs(content);
    const Input name =
        content["field"] && !content["fieldName"] ? content["field"] : content["fieldName"];
    const std::string field = mention(mentions_, name.text(), name.path());
    if (op == "all") return read_all(content, field, pivot);
    if (op == "other-than") return read_other_than(content, field);
    if (!op.ends_with("in")) return read_range(op, content, field);

    Filter choices = read_choices(values_of(content), content, field);
    if (op != "in") choices.op = op == "not-in" ? Op::not_in : Op::none_of;
    if (op == "not-in") choices.field = field;
    choices.ignores_pivot = op == "some-not-in";
    return choices;
  }

 private:
  static void over_limit(const Input& place, std::size_t limit, std::string_view unit) {
    place.reject(concat({"takes the filter past its limit of ", format_count(limit), unit, "."}));
  }

  void count_clause(const Input& place) {
    if (++clauses_ > limits::filter_clauses) over_limit(place, limits::filter_clauses, " clauses");
  }

  static std::string read_operator(const Input& input) {
    std::string op = input.text();
    for (const Alias& alias : aliases) {
      if (op == alias.alias) op = alias.op;
    }
    if (!is_among(op, operators)) {
      input.reject(concat({"is ", quote(op), ", which is no SQON operator.",
                           suggestion(op, {operators.begin(), operators.end()})}));
    }
    return op;
  }

  static bool holds_has(const Filter& filter) {
    return filter.op == Op::has || std::ranges::any_of(filter.children, holds_has);
  }

  Filter read_has(const Input& sqon, std::size_t depth) {
    if (!counts_entities_) {
      sqon.reject("is a has clause, which speaks of an entity: name one in the request's count.");
    }
    Filter condition{.op = Op::has};
    condition.children.push_back(read(sqon["content"], depth + 1));
    if (holds_has(condition.children[0])) sqon.reject("has one has clause inside another.");
    return condition;
  }

  Filter read_group(std::string_view op, const Input& content, const std::string& pivot,
                    std::size_t depth) {
    if (!content.json().is_array()) content.expected("a list of clauses");
    Filter group{.op = op == "and" ? Op::all_of : op == "or" ? Op::any_of : Op::none_of};
    if (op != "or") group.field = pivot;
    for (const Input& child : content.items()) {
      if (!content.failed()) group.children.push_back(read(child, depth + 1));
    }
    // In SQON every empty group matches everything.
    return group.children.empty() ? everything() : group;
  }

  // A misspelt pivot would hold nothing together, and the counts would silently be too high. A
  // name without a dot does not show its parent, so each node checks that for itself.
  static void check_pivot(const Filter& group, const Input& pivot) {
    if (holds_has(group)) pivot.reject("cannot hold a has clause: put the pivot inside that.");
    Strings fields;
    collect_fields(group, fields);
    const auto may_be_under = [&](const std::string& name) {
      return !has(name, ".") || name.starts_with(group.field + '.');
    };
    if (!fields.empty() && std::ranges::none_of(fields, may_be_under)) {
      pivot.reject("must name the nested parent of a field in its group.");
    }
  }

  std::vector<Input> values_of(const Input& content) {
    const Input value = content["value"];
    values_ += value.json().is_array() ? value.json().size() : 1;
    if (values_ > limits::filter_values) over_limit(value, limits::filter_values, " values");
    if (value.failed()) return {};
    return value.json().is_array() ? value.items() : std::vector{value};
  }

  Filter read_choices(const std::vector<Input>& values, const Input& content,
                      const std::string& field) {
    const bool is_loose = content["loose"].flag_or(false);
    const bool literal = content["literal"].flag_or(false) || is_loose;
    Filter choices{.op = Op::any_of};
    Strings terms;
    for (const Input& input : values) {
      std::string value = input.scalar();
      if (value == missing_key || value == not_available_key) {
        choices.children.push_back(
            leaf(value == missing_key ? Op::missing : Op::not_available, field));
      } else if (!literal && has(value, "*")) {
        check_pattern(input, value);
        choices.children.push_back(leaf(Op::pattern, field, {escape_glob(value, "*")}));
      } else if (!literal && value.starts_with(stored_set_prefix)) {
        choices.children.push_back(leaf(Op::stored_set, field, {value}));
      } else {
        terms.push_back(std::move(value));
        continue;
      }
      count_clause(input);
    }
    const Op op = is_loose && !terms.empty() ? Op::loose_terms : Op::terms;
    choices.children.push_back(leaf(op, field, std::move(terms)));
    return choices;
  }

  Filter read_other_than(const Input& content, const std::string& field) {
    Filter other = leaf(Op::other_than, field);
    for (const Input& value : values_of(content)) other.values.push_back(value.scalar());
    if (other.values.empty()) content["value"].reject("must hold a value.");
    return other;
  }

  Filter read_all(const Input& content, const std::string& field, const std::string& pivot) {
    const Input value = content["value"];
    if (!value.json().is_array() || value.json().empty()) {
      value.reject("must be a list of at least one value.");
    }
    Filter all{.field = pivot};
    for (const Input& item : values_of(content)) {
      count_clause(item);
      if (!item.failed()) all.children.push_back(read_choices({item}, content, field));
    }
    return all;
  }

  Filter read_range(std::string_view op, const Input& content, const std::string& field) {
    const bool literal = content["literal"].flag_or(false);
    std::vector<Bound> bounds;
    for (const Input& value : values_of(content)) {
      if (value.json().is_boolean()) value.expected("a number, date or string");
      bounds.push_back({.text = value.scalar(),
                        .inclusive = op != "gt" && op != "lt",
                        .literal = literal && value.json().is_string()});
      if (value.json().is_number()) bounds.back().number = value.json().get<double>();
    }
    if (op == "between" ? bounds.size() != 2 : bounds.empty()) {
      content["value"].reject(op == "between" ? "must be a list of exactly two values."
                                              : "must hold a value.");
      return {};
    }
    const auto [lowest, highest] = std::minmax_element(bounds.begin(), bounds.end(), is_below);
    Filter range = leaf(Op::range, field);
    if (op == "between") {
      range.lower = *lowest;
      range.upper = *highest;
      range.upper->inclusive = !content["halfOpen"].flag_or(false);
    } else if (op.starts_with('g')) {
      range.lower = *highest;
    } else {
      range.upper = *lowest;
    }
    return range;
  }

  Filter read_globs(const Input& content) {
    const Input names =
        content["fields"] && !content["fieldNames"] ? content["fields"] : content["fieldNames"];
    if (!names.json().is_array() || names.json().empty()) {
      names.reject("must be a list of at least one field.");
    }
    const std::string glob = content["value"].scalar();
    check_pattern(content["value"], glob);
    Filter any{.op = Op::any_of};
    for (const Input& name : names.items()) {
      count_clause(name);
      if (name.failed()) break;
      any.children.push_back(leaf(Op::glob, mention(mentions_, name.text(), name.path()), {glob}));
    }
    return any;
  }

  static Filter read_native(const Input& content) {
    const Input query = content["query"];
    if (!query) query.expected("the node kind's own query");
    return leaf(Op::native, content["kind"].text(), {dump(query.json())});
  }

  Mentions& mentions_;
  bool counts_entities_;
  std::size_t clauses_ = 0;
  std::size_t values_ = 0;
};

}  // namespace

std::string mention(Mentions& mentions, std::string_view spelling, std::string_view path) {
  std::string name =
      is_among(spelling, mentions.whole_names) ? std::string(spelling) : canonical_name(spelling);
  mentions.try_emplace(name, Mention{std::string(spelling), std::string(path)});
  return name;
}

void check_pattern(const Input& place, std::string_view pattern) {
  if (pattern.size() <= limits::pattern_bytes) return;
  place.reject(concat({"is longer than the limit of ", format_count(limits::pattern_bytes),
                       " bytes for a pattern."}));
}

Filter read_sqon(const Input& sqon, Mentions& mentions, bool counts_entities) {
  return sqon ? SqonReader(mentions, counts_entities).read(sqon, 1) : everything();
}

}  // namespace crosstally
