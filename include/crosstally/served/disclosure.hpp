#pragma once

#include <functional>

#include "crosstally/local/index.hpp"

// A node that serves the counts of a private file. It runs only under `crosstally serve`.
namespace crosstally::served {

using local::Code;
using local::Column;
using local::Row;
using local::Selection;

struct Thresholds {
  Count below = 0;  // a count that rests on fewer people is hidden
  Count round_to = 1;

  bool masks() const { return below > 1 || round_to > 1; }
};

// Decides what a count is shown as. Every count that leaves the node passes through here.
// A hidden count is shown as 0, just as a true 0 is.
class Disclosure {
 public:
  // `people` tells apart the people of `all` rows. Without it, each row is one person.
  Disclosure(Thresholds thresholds, const Column* people, const Selection& all);

  const Thresholds& thresholds() const { return thresholds_; }
  // The most rows that a hidden count may stand for.
  Count hidden_at_most() const { return hidden_at_most_; }

  // Rows without an id may all be one person's, so they count as one.
  Count people_in(const Selection& rows) const;
  // A count of something that so many people have.
  Count show(Count count, Count people) const;
  Count show_rows(const Selection& rows) const;

  // The rows in each group of a column's values, as they are shown. Group 0 is for rows without a
  // value, and `group_of` gives each value another.
  std::vector<Count> show_groups(const Column& column, const Selection& rows, std::size_t groups,
                                 const std::function<Code(Code)>& group_of) const;

 private:
  // Only then do the people behind a number of rows need counting.
  bool may_be_too_few(Count rows) const {
    return rows > 0 && rows >= thresholds_.below && rows <= hidden_at_most_;
  }

  Thresholds thresholds_;
  const Column* people_;
  Count hidden_at_most_ = 0;
};

}  // namespace crosstally::served
