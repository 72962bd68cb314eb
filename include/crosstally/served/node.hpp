#pragma once

#include "crosstally/local/selector.hpp"
#include "crosstally/served/filter_reader.hpp"

namespace crosstally::served {

// Answers questions about an index that no longer changes. The other half is
// web/cli/serve/counter.ts.
class Node {
 public:
  Node(local::Index& index, const Settings& settings);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() = default;

  std::string report() const { return offer_.report(*index_); }
  // Takes `{ name: field }`: the names by which filters know the fields.
  MaybeProblem name_fields(std::string_view json);

  // Sets the filter of the questions that follow.
  MaybeProblem select(std::string_view sqon);
  Result<std::string> answer(std::string_view question);

 private:
  MaybeProblem answer_about_field(Value question, JsonText& out);
  Result<Selection> rows_matching(const Filter& filter);

  local::Index* index_;
  Selection rows_;  // those that match the filter
  Offer offer_;
  std::optional<FilterReader> filter_reader_;
  Filter filter_;
  std::optional<local::Selector> selector_;  // remembers the filter's clauses
};

}  // namespace crosstally::served
