#pragma once

#include "crosstally/filter/filter.hpp"
#include "crosstally/local/index.hpp"

namespace crosstally::local {

// Finds the records that filters match. The filters of one plan share most of their clauses, so it
// remembers those, and must not outlive a change to the index.
class Selector {
 public:
  explicit Selector(Index& index) : index_(index) {}

  Result<RowSet> select(const Filter& filter);

 private:
  RowSet select_ids(const Filter& leaf);
  RowSet select_leaf(const Filter& leaf);
  Result<RowSet> select_text(const Filter& leaf);
  Result<RowSet> select_same_child(const Filter& filter);

  Index& index_;
  std::map<std::string, RowSet> remembered_;
};

}  // namespace crosstally::local
