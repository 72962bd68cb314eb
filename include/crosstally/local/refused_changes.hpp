#pragma once

#include <map>

#include "crosstally/local/stamp.hpp"

namespace crosstally::local {

// Names a row among all of an index's targets.
struct RowName {
  std::string path;  // of its reference; empty for a record
  std::string id;

  friend auto operator<=>(const RowName&, const RowName&) = default;
};

// A change that an index should hold, and does not.
struct RefusedChange {
  std::string entity;  // empty if not known
  RowName row;         // without an id if the row or the change's position is not known
  Stamp stamp;
  // Its position is in doubt, so another change at the same one does not make up for it.
  bool needs_later_change = false;
  std::string cause;
};

// The refused changes that nothing has made up for yet. While there are any, counts may be wrong.
class RefusedChanges {
 public:
  using ByRow = std::multimap<RowName, RefusedChange>;

  void add(RefusedChange change);
  // Adds a change of a list that was stored, as it stands.
  void restore(const RefusedChange& change) { changes_.emplace(change.row, change); }
  // Drops the row's refused changes that the one it now holds has replaced.
  void repair(const RowName& row, const Stamp& held);
  void clear() { changes_.clear(); }

  bool empty() const { return changes_.empty(); }
  const ByRow& by_row() const { return changes_; }

  // For a node's status.
  std::string summary() const;
  // `[{ entity, id, message }]`, for the caller.
  std::string report() const;

 private:
  ByRow changes_;
};

}  // namespace crosstally::local
