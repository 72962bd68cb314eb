#pragma once

#include <deque>
#include <map>

#include "crosstally/plan/probe.hpp"

namespace crosstally {

// What one node's earlier answers to one user suggest that the next job will need. It only chooses
// what is asked ahead: no count is ever taken from it.
struct NodeMemory {
  struct Numbers {
    Stats range;             // in the network's unit; only its extremes matter
    bool has_lists = false;  // some record held several values
    // The widest automatic interval so far. Neither is set if there has been none.
    double width = 0;
    Calendar calendar = Calendar::none;
  };
  struct Leaders {
    Strings values;            // sorted
    bool needs_bound = false;  // their proof took a count of the field's distinct values
  };
  struct Lookup {
    std::string field;
    std::string scope;  // its fingerprint
    Strings values;     // sorted
  };

  // Both are by the network's name of the field.
  std::map<std::string, Numbers, std::less<>> numbers;
  std::map<std::string, Leaders, std::less<>> leading_values;
  // Those that were asked ahead and served, the newest first. A view that is shown again must ask
  // the same, or the cache could not answer it.
  std::deque<Lookup> used_lookups;

  bool has_failed_ahead = false;  // nothing more is then asked ahead
};

}  // namespace crosstally
