#include "crosstally/plan/filter_json.hpp"

#include <array>

namespace crosstally {
namespace {

// In the order of Op.
constexpr auto op_names =
    std::to_array<std::string_view>({"and", "or", "not", "sameChild", "terms", "pattern", "glob",
                                     "missing", "range", "storedSet", "native", "text"});

std::optional<Bound> read_bound(Value included, Value excluded) {
  const Value given = included ? included : excluded;
  if (!given) return {};
  return Bound{std::string(given.text()), given.number(), static_cast<bool>(included)};
}

bool is_scalar(Value value) { return value && !value.is_array() && !value.is_object(); }

bool is_well_formed(Value filter) {
  for (const Value member : filter) {
    const bool is_list = member.name() == "values" || member.name() == "children";
    if (member && !(is_list ? member.is_array() : is_scalar(member))) return false;
  }
  for (const Value value : filter["values"]) {
    if (!is_scalar(value)) return false;
  }
  return !filter["field"] || filter["field"].is_string();
}

}  // namespace

void write_filter(const Filter& filter, JsonText& out) {
  out.open('{').name("op").string(op_names[static_cast<std::size_t>(filter.op)]);
  if (!filter.field.empty()) out.name("field").string(filter.field);
  if (!filter.values.empty()) out.name("values").strings(filter.values);
  if (const auto& lower = filter.lower)
    out.name(lower->inclusive ? "gte" : "gt").raw(dump(bound_json(*lower)));
  if (const auto& upper = filter.upper)
    out.name(upper->inclusive ? "lte" : "lt").raw(dump(bound_json(*upper)));
  if (!filter.is_leaf()) {
    out.name("children").open('[');
    for (const Filter& child : filter.children) write_filter(child, out);
    out.close(']');
  }
  out.close('}');
}

std::optional<Filter> read_filter(Value given) {
  const auto name = std::ranges::find(op_names, given["op"].text());
  if (name == op_names.end() || !is_well_formed(given)) return {};
  Filter filter = leaf(static_cast<Op>(name - op_names.begin()), given["field"].text());
  for (const Value value : given["values"]) filter.values.emplace_back(value.text());
  filter.lower = read_bound(given["gte"], given["gt"]);
  filter.upper = read_bound(given["lte"], given["lt"]);
  for (const Value value : given["children"]) {
    auto child = read_filter(value);
    if (!child) return {};
    filter.children.push_back(std::move(*child));
  }
  return filter;
}

}  // namespace crosstally
