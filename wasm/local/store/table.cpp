#include "crosstally/local/table.hpp"

#include <numeric>

namespace crosstally::local {

std::size_t Table::bytes() const {
  std::size_t bytes = ids_.column.bytes(rows()) + stamps_.size() * (sizeof(Stamp) + 16);
  for (const auto& [name, stored] : fields_) {
    bytes += stored.column.bytes(rows()) + stored.places.bytes(stored.places.rows());
  }
  return bytes;
}

std::optional<Row> Table::find(std::string_view id) const {
  const Code code = ids_.column.find_text(id);
  return code == no_value ? std::nullopt : std::optional(code - 1);
}

const Stamp* Table::stamp_of(std::string_view id) const {
  const auto row = find(id);
  const auto held = row ? stamps_.find(*row) : stamps_.end();
  return held == stamps_.end() ? nullptr : &held->second;
}

// The first load needs no copying.
std::vector<Row> Table::adopt(Batch batch) {
  ids_ = {std::move(batch.ids)};
  for (TypedColumn& typed : batch.columns) {
    fields_[typed.field.name] = {std::move(typed.column), std::move(typed.places)};
  }
  std::vector<Row> written(rows());
  std::iota(written.begin(), written.end(), 0);
  for (const Row row : written) live_.set(row, true);
  return written;
}

std::vector<Row> Table::write(Batch batch, const std::function<void(Row)>& before_overwrite) {
  if (rows() == 0 && !batch.stamp.is_event) return adopt(std::move(batch));

  std::vector<Row> sources;
  std::vector<Row> written;
  for (Row source = 0; source < batch.rows(); ++source) {
    const Row row = ids_.column.add_text(batch.ids.text(source + 1)) - 1;
    const auto held = stamps_.find(row);
    if (held != stamps_.end()) {
      auto is_newer = supersedes(batch.stamp, held->second);
      if (!is_newer || !*is_newer) continue;
    }
    if (row < rows()) {
      before_overwrite(row);
      for (auto& [name, stored] : fields_) {
        if (row < stored.column.rows()) stored.column.set(row, no_value);
        if (row < stored.places.rows()) stored.places.set(row, no_value);
      }
    }
    ids_.column.set(row, row + 1);
    live_.set(row, !batch.stamp.deleted);
    if (batch.stamp.is_event) stamps_[row] = batch.stamp;
    sources.push_back(source);
    written.push_back(row);
  }
  for (const TypedColumn& typed : batch.columns) {
    const auto copy = [&](const Column& from, Column& to) {
      CellCopier copier(from, to);
      for (std::size_t i = 0; i < written.size(); ++i) copier.copy(sources[i], written[i]);
    };
    StoredField& field = stored(typed.field.name);
    copy(typed.column, field.column);
    if (typed.places.rows() > 0) copy(typed.places, field.places);
  }
  return written;
}

void Table::sweep() {
  for (auto& [name, stored] : fields_) {
    if (stored.column.sweep()) stored.words = {};
    stored.places.sweep();
  }
}

}  // namespace crosstally::local
