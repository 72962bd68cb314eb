#include "crosstally/filter/filter.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"

namespace crosstally {
namespace {

bool names_only(const Filter& filter, std::string_view field, bool& named) {
  if (filter.is_leaf()) return named = filter.op != Op::native && filter.field == field;
  return std::all_of(filter.children.begin(), filter.children.end(),
                     [&](const Filter& child) { return names_only(child, field, named); });
}

bool is_own_clause(const Filter& filter, std::string_view field) {
  bool named = false;
  return names_only(filter, field, named) && named;
}

void append_part(std::string& print, std::string_view part) {
  print.append(format_count(part.size())).append(":").append(part);
}

Filter combine_two(Op op, Filter left, Filter right) {
  std::vector<Filter> children;
  children.push_back(std::move(left));
  children.push_back(std::move(right));
  return combine(op, std::move(children));
}

}  // namespace

Filter leaf(Op op, std::string_view field, Strings values) {
  return {.op = op, .field = std::string(field), .values = std::move(values)};
}

Bound number_bound(double number, bool inclusive) {
  return {format_number(number), number, inclusive};
}

Json bound_json(const Bound& bound) {
  if (!bound.number || std::abs(*bound.number) > static_cast<double>(limits::count)) {
    return bound.text;
  }
  return json_number(*bound.number);
}

Filter combine(Op op, std::vector<Filter> children) {
  if (op == Op::none_of) return negate(combine(Op::any_of, std::move(children)));
  Filter group{.op = op};
  for (Filter& child : children) {
    if (op == Op::all_of ? child.is_nothing() : child.is_everything()) return std::move(child);
    if (child.op != op || !child.field.empty()) {
      group.children.push_back(std::move(child));
      continue;
    }
    for (Filter& grandchild : child.children) group.children.push_back(std::move(grandchild));
  }
  if (group.children.size() == 1) return std::move(group.children[0]);
  return group;
}

Filter both(Filter left, Filter right) {
  return combine_two(Op::all_of, std::move(left), std::move(right));
}

Filter either(Filter left, Filter right) {
  return combine_two(Op::any_of, std::move(left), std::move(right));
}

Filter negate(Filter filter) {
  if (filter.is_everything()) return nothing();
  if (filter.is_nothing()) return everything();
  if (filter.op == Op::none_of && filter.field.empty()) {
    return combine(Op::any_of, std::move(filter.children));
  }
  Filter negation{.op = Op::none_of};
  if (filter.op == Op::any_of) {
    negation.children = std::move(filter.children);
  } else {
    negation.children.push_back(std::move(filter));
  }
  return negation;
}

void collect_fields(const Filter& filter, Strings& fields) {
  if (filter.is_leaf() && filter.op != Op::native) fields.push_back(filter.field);
  for (const Filter& child : filter.children) collect_fields(child, fields);
}

bool has_own_clause(const Filter& filter, std::string_view field) {
  if (filter.op != Op::all_of) return is_own_clause(filter, field);
  return std::any_of(filter.children.begin(), filter.children.end(),
                     [&](const Filter& child) { return has_own_clause(child, field); });
}

Filter without_own_clauses(const Filter& filter, std::string_view field) {
  if (filter.op != Op::all_of) return is_own_clause(filter, field) ? everything() : filter;
  Filter rest{.field = filter.field};
  // The fields of the dropped clauses still show which of a node's lists the pivot means.
  if (!rest.field.empty()) collect_fields(filter, rest.values);
  for (const Filter& child : filter.children) {
    rest.children.push_back(without_own_clauses(child, field));
  }
  return rest;
}

std::string fingerprint(const Filter& filter) {
  std::string print(1, static_cast<char>('A' + static_cast<int>(filter.op)));
  append_part(print, filter.field);
  Strings parts = filter.values;
  for (const Filter& child : filter.children) parts.push_back(fingerprint(child));
  sort_unique(parts);
  for (const std::string& part : parts) append_part(print, part);
  if (filter.lower) append_part(print += filter.lower->inclusive ? '[' : '(', filter.lower->text);
  if (filter.upper) append_part(print += filter.upper->inclusive ? ']' : ')', filter.upper->text);
  return print;
}

}  // namespace crosstally
