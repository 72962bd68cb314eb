#pragma once

#include "crosstally/search/request.hpp"

namespace crosstally {

// A node sorts by what it stores, which codes put in another order than the network's values. So
// its records are asked for in parts, one for each value that codes give, and merged like several
// nodes.
struct OrderPart {
  Filter filter;  // a request's; no record is in two parts
  Filter rough;   // cheaper, and holds at least the same records
  // For each key of the order: the merge key of all its records, unless the node is to sort by it.
  std::vector<std::optional<Json>> keys;
  // Parts with a lower turn come wholly before it. None if its records may stand anywhere.
  std::optional<std::size_t> turn;
};

// In the order of their turns. They follow from the configuration alone, so that a cursor has a
// place for each. None if they would pass the limit.
std::vector<OrderPart> order_parts(const SearchRequest& request, const NodeConfig& node);

// The network's value that a part's merge key stands for. Any other key is its own value.
Json value_of_key(Json key);

}  // namespace crosstally
