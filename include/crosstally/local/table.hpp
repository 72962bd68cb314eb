#pragma once

#include <ankerl/unordered_dense.h>

#include "crosstally/local/batch.hpp"
#include "crosstally/local/row_set.hpp"
#include "crosstally/local/words.hpp"

namespace crosstally::local {

struct StoredField {
  Column column;
  Column places;    // see list_places.hpp
  WordIndex words;  // built by the first search that needs it
};

// The newest version of each row of one entity. A deleted row keeps its place and its stamp, which
// is what stops an older upsert from bringing it back.
class Table {
 public:
  std::size_t rows() const { return ids_.column.rows(); }
  std::size_t bytes() const;
  const RowSet& live() const { return live_; }

  StoredField& ids() { return ids_; }
  std::string_view id(Row row) const { return ids_.column.text(row + 1); }
  std::optional<Row> find(std::string_view id) const;

  bool is_from_event(Row row) const { return stamps_.contains(row); }
  // Null unless an event has written the row.
  const Stamp* stamp_of(std::string_view id) const;

  // Adds the field if it is new.
  StoredField& stored(const std::string& name) { return fields_[name]; }

  // Writes the batch's rows that are not outdated, and gives their places. `before_overwrite`
  // sees each existing row while it still holds its old values.
  std::vector<Row> write(Batch batch, const std::function<void(Row)>& before_overwrite);

  void sweep();

 private:
  std::vector<Row> adopt(Batch batch);

  StoredField ids_;
  std::map<std::string, StoredField, std::less<>> fields_;
  RowSet live_;
  ankerl::unordered_dense::map<Row, Stamp> stamps_;  // of the rows that events wrote
};

}  // namespace crosstally::local
