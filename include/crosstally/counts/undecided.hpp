#pragma once

#include "crosstally/counts/cohort.hpp"

namespace crosstally {

// The records or entities of one node whose match hangs on a field that the node lacks: those that
// match if every such clause goes their way, less those that match whichever way it goes.
class Undecided {
 public:
  // Asks nothing of a node that can judge every clause.
  Undecided(Source& source, const Entity* entity, const Filter& filter);

  // A lower bound.
  Count count() const;

 private:
  CohortPtr possible_;
  CohortPtr certain_;
};

}  // namespace crosstally
