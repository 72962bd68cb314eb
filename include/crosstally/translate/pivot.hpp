#pragma once

#include "crosstally/filter/filter.hpp"
#include "crosstally/translate/vocabulary.hpp"

namespace crosstally {

// A request's pivot as one node has it.
struct Pivot {
  std::string name;                  // as the request has it
  std::string path;                  // the node's own name for the list of children
  std::vector<const Field*> fields;  // those of the pivot's group that lie under the path
  bool can_hold = false;             // the node can test one child at a time

  // Whether the child itself has the field, and not the child's own children.
  bool is_parent_of(const Field& field) const;
  // Whether some clause of a node's filter is about the child.
  bool concerns(const Filter& local) const;
};

// Finds the pivot of a request's group. It has no fields if the node lacks them all.
Result<Pivot> find_pivot(const Filter& group, const Vocabulary& vocabulary);

// A node's filter, with its clauses on the pivot's fields met by one child.
Result<Filter> on_one_child(const Filter& local, const Pivot& pivot);

// The record has no value of the field, in any child.
Filter has_no_value(const Field& field);

}  // namespace crosstally
