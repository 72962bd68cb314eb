// The serialised form of a node's filter, for kinds that live outside the module.
#include <array>
#include <cmath>

#include "crosstally/base/input.hpp"
#include "crosstally/base/limits.hpp"
#include "crosstally/filter/filter.hpp"

namespace crosstally {
namespace {

// In the order of Op.
constexpr auto op_names =
    std::to_array<std::string_view>({"and", "or", "not", "sameChild", "terms", "pattern", "glob",
                                     "missing", "range", "storedSet", "native", "text"});

std::optional<Bound> read_bound(const Input& included, const Input& excluded) {
  const Input& given = included ? included : excluded;
  if (!given) return {};
  Bound bound{.text = given.scalar(), .inclusive = static_cast<bool>(included)};
  if (given.json().is_number()) bound.number = given.json().get<double>();
  return bound;
}

Filter read_node_filter(const Input& input) {
  const auto name = std::find(op_names.begin(), op_names.end(), input["op"].text());
  if (name == op_names.end()) {
    input.reject("has an unknown op.");
    return nothing();
  }
  Filter filter = leaf(static_cast<Op>(name - op_names.begin()), input["field"].text_or(""));
  for (const Input& child : input["children"].items()) {
    filter.children.push_back(read_node_filter(child));
  }
  for (const Input& value : input["values"].items()) filter.values.push_back(value.scalar());
  filter.lower = read_bound(input["gte"], input["gt"]);
  filter.upper = read_bound(input["lte"], input["lt"]);
  return filter;
}

}  // namespace

Json bound_json(const Bound& bound) {
  if (!bound.number || std::abs(*bound.number) > static_cast<double>(limits::count)) {
    return bound.text;
  }
  return json_number(*bound.number);
}

Json to_json(const Filter& filter) {
  Json json = json_object("op", op_names[static_cast<std::size_t>(filter.op)]);
  if (!filter.field.empty()) json["field"] = filter.field;
  if (!filter.values.empty()) json["values"] = filter.values;
  if (filter.lower) json[filter.lower->inclusive ? "gte" : "gt"] = bound_json(*filter.lower);
  if (filter.upper) json[filter.upper->inclusive ? "lte" : "lt"] = bound_json(*filter.upper);
  if (filter.is_leaf()) return json;
  Json& children = json["children"] = Json::array();
  for (const Filter& child : filter.children) children.push_back(to_json(child));
  return json;
}

std::optional<Filter> filter_from_json(const Json& json) {
  Complaint complaint{reason::invalid_request};
  Filter filter = read_node_filter(Input(json, "filter", complaint));
  if (complaint.first) return {};
  return filter;
}

}  // namespace crosstally
