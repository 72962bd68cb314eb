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
//
// What a request means does not depend on whether a node nests a list of objects or flattens it:
// - A record's values of a field are those of all its children. A clause holds when some value
//   meets it, and its negation when none does. `missing` holds when there is no value, so every
//   record is in some bucket.
// - Under a pivot, one child must meet the whole group, with its negations and `missing`. A record
//   without children counts as having one empty child.
//
// A node's filter spells that out, so that a kind needs only two rules:
// - A leaf on a nested field holds when some child meets it.
// - Inside `same_child`, "the record" is that child.
// "The record has no value" thus reaches a kind as none_of[same_child[none_of[missing]]].
//
// Stored search cursors depend on the numbers of these, so add new ones at the end.
enum class Op : std::uint8_t {
  all_of,  // with no children, everything
  any_of,  // with no children, nothing
  none_of,
  // One nested child under the path in `field` meets all children. Each is a leaf, a same_child on
  // a deeper path, or none_of one of these. The path is empty when the nesting is not known.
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
  not_in,         // none_of its children, which are clauses on `field`
  has,            // some record of the counted entity matches the one child

  // Leaves whose values match loosely: see loose.hpp. They reach only kinds that declare them.
  loose_terms,  // one of `values`
  other_than,   // has a value that is none of `values`; without any, a number that no code names
};

// On a node, a date is an included instant in `number`, and so is a small enough integer.
struct Bound {
  std::string text;
  std::optional<double> number;  // absent for text
  bool inclusive = true;
  bool literal = false;  // text, even if it looks like a number
};

struct Filter {
  Op op = Op::all_of;
  std::string field;  // on a request's group, its pivot
  std::vector<Filter> children;
  Strings values;
  std::optional<Bound> lower;
  std::optional<Bound> upper;
  bool ignores_pivot = false;  // on a request's none_of: it speaks of all children at once

  bool is_leaf() const {
    return (op >= Op::terms && op <= Op::not_available) || op >= Op::loose_terms;
  }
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
