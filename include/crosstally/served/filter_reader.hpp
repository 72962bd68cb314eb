#pragma once

#include "crosstally/config/config.hpp"
#include "crosstally/served/offer.hpp"

namespace crosstally::served {

// Turns a client's SQON into a filter of the index, and refuses what the offer does not allow.
// Whether it refuses never depends on which rows match, or a refusal would tell of them.
class FilterReader {
 public:
  // `names` gives the field behind each name that clients may use.
  FilterReader(local::Index& index, const Offer& offer, NameMap names);

  Result<Filter> read(std::string_view sqon) const;

 private:
  Result<Filter> read_plain(const Filter& sqon) const;
  MaybeProblem admit(Filter& filter, std::size_t& clauses) const;
  MaybeProblem admit_leaf(Filter& leaf) const;

  const Offer* offer_;
  NameMap names_;
  bool takes_ids_;  // a clause on `_id` cannot reach a column of that name
  Schema schema_;
  NodeConfig node_;
};

}  // namespace crosstally::served
