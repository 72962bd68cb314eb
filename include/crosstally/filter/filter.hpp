#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "crosstally/base/json.hpp"
#include "crosstally/base/text.hpp"

namespace crosstally {

// A request's filter names the network's fields and values. `localize` turns it into one node's,
// and only that form reaches a node kind.
enum class Op : std::uint8_t {
  all_of,  // with no children, everything
  any_of,  // with no children, nothing
  none_of,
  // One nested child under the path in `field` meets all children, which are leaves, or none_of
  // one leaf. The path is empty when the node's nesting is not known.
  same_child,

  terms,       // one of `values`, to the letter
  pattern,     // fits the glob `values[0]`, which has no `?`
  glob,        // fits the glob `values[0]`, case aside
  missing,     // has no value
  range,       // one value lies within `lower` and `upper`
  stored_set,  // is in the set `values[0]`, which is stored on an Arranger node
  native,      // the query `values[0]`, which only the node kind in `field` accepts
  text,        // a part of a search's text, in `field` or in any: see `text_term`

  // Only in a request's filter:
  not_available,  // the node cannot list the field's values
  some_not,       // the record, or some nested child, meets none of the children
};

// On a node, a date is an included instant in `number`, and so is a small enough integer.
struct Bound {
  std::string text;
  std::optional<double> number;  // absent for text
  bool inclusive = true;
};

struct Filter {
  Op op = Op::all_of;
  std::string field;  // on a request's group, its pivot
  std::vector<Filter> children;
  Strings values;
  std::optional<Bound> lower;
  std::optional<Bound> upper;

  bool is_leaf() const { return op >= Op::terms && op <= Op::not_available; }
  bool is_everything() const { return op == Op::all_of && children.empty(); }
  bool is_nothing() const { return op == Op::any_of && children.empty(); }
};

inline Filter everything() { return {}; }
inline Filter nothing() { return {.op = Op::any_of}; }
Filter leaf(Op op, std::string_view field, Strings values = {});
Bound number_bound(double number, bool inclusive);

// A group with constants folded and like groups flattened.
Filter combine(Op op, std::vector<Filter> children);
Filter both(Filter left, Filter right);
Filter either(Filter left, Filter right);
Filter negate(Filter filter);

// The filters that must all hold for this one to.
inline std::span<const Filter> clauses_of(const Filter& filter) {
  return filter.op == Op::all_of ? std::span(filter.children) : std::span(&filter, 1);
}

void collect_fields(const Filter& filter, Strings& fields);

// A facet's view of a request's filter: without the top-level `and` clauses that name only
// `field`.
Filter without_own_clauses(const Filter& filter, std::string_view field);
bool has_own_clause(const Filter& filter, std::string_view field);

// Equal for filters that differ only in the order or repetition of clauses.
std::string fingerprint(const Filter& filter);

// A bound as a JSON number where that is exact, otherwise as text.
Json bound_json(const Bound& bound);

}  // namespace crosstally
