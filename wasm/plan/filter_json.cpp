#include "crosstally/plan/filter_json.hpp"

#include <array>

namespace crosstally {
namespace {

struct NamedOp {
  Op op;
  std::string_view name;
};

constexpr auto named_ops = std::to_array<NamedOp>({{Op::all_of, "and"},
                                                   {Op::any_of, "or"},
                                                   {Op::none_of, "not"},
                                                   {Op::same_child, "sameChild"},
                                                   {Op::terms, "terms"},
                                                   {Op::pattern, "pattern"},
                                                   {Op::glob, "glob"},
                                                   {Op::missing, "missing"},
                                                   {Op::range, "range"},
                                                   {Op::stored_set, "storedSet"},
                                                   {Op::native, "native"},
                                                   {Op::text, "text"},
                                                   {Op::loose_terms, "looseTerms"},
                                                   {Op::other_than, "otherThan"}});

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
  out.open('{').name("op").string(std::ranges::find(named_ops, filter.op, &NamedOp::op)->name);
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
  const auto named = std::ranges::find(named_ops, given["op"].text(), &NamedOp::name);
  if (named == named_ops.end() || !is_well_formed(given)) return {};
  Filter filter = leaf(named->op, given["field"].text());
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
