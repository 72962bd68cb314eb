#include "crosstally/local/index.hpp"

namespace crosstally::local {

Index::Index(const Catalog& catalog, WordBreaker::Platform platform)
    : catalog_(catalog),
      breaker_(std::move(platform)),
      tables_(catalog.domain().targets.size()),
      referrers_(tables_.size()) {}

ankerl::unordered_dense::set<Row>& Index::Referrers::of(std::string_view key) {
  const Code code = keys.intern(key);
  if (code >= rows.size()) rows.resize(code + 1);
  return rows[code];
}

std::size_t Index::bytes() const {
  std::size_t bytes = links_ * 16;
  for (const Table& table : tables_) bytes += table.bytes();
  for (const Referrers& named : referrers_) bytes += named.keys.bytes() + named.rows.size() * 96;
  return bytes;
}

MaybeProblem Index::refusal(const Batch& batch) const {
  const Table& table = tables_[batch.target];
  if (const Stamp* held = batch.stamp.is_event ? table.stamp_of(batch.ids.text(1)) : nullptr) {
    if (auto is_newer = supersedes(batch.stamp, *held); !is_newer) return is_newer.error();
  }
  // A full index still takes the deletes that it needs to stay right.
  if (batch.stamp.deleted && table.find(batch.ids.text(1))) return {};
  const std::size_t rows = table.rows() + batch.rows();
  // Every field gets a cell in every row, whichever side brought the field or the row.
  std::uint64_t added = batch.ids.bytes(batch.rows());
  added += std::uint64_t{catalog_.fields().size()} * batch.rows();
  for (const TypedColumn& typed : batch.columns) {
    added += typed.column.bytes(catalog_.find(typed.field.name) != nullptr ? 0 : rows);
  }
  return check_size(rows, bytes() + added);
}

std::size_t Index::replaced_by(const Batch& batch) const {
  const Table& table = tables_[batch.target];
  std::size_t replaced = 0;
  for (Row row = 0; table.rows() > 0 && row < batch.rows(); ++row) {
    const auto held = table.find(batch.ids.text(row + 1));
    if (held && !table.is_from_event(*held)) ++replaced;
  }
  return replaced;
}

void Index::note_refused(RefusedChange change) {
  const RowName row = change.row;
  refused_.add(std::move(change));
  // A change that was already outdated is no loss.
  for (std::size_t i = 0; i < tables_.size() && !row.id.empty(); ++i) {
    const Stamp* held = tables_[i].stamp_of(row.id);
    if (held != nullptr && catalog_.domain().targets[i].path == row.path) {
      refused_.repair(row, *held);
    }
  }
}

void Index::widen(const Field& held) {
  ++changes_;
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    if (i > 0 && !is_among(held.name, catalog_.domain().targets[i].fields)) continue;
    StoredField& widened = tables_[i].stored(held.name);
    widened = {as_keywords(widened.column, held)};
  }
}

StoredField& Index::stored(const std::string& name) {
  const Field* field = catalog_.find(name);
  if (field == nullptr) return unknown_;
  const bool is_id = name == catalog_.id_field() && field->type == FieldType::keyword;
  return is_id ? tables_[0].ids() : tables_[0].stored(name);
}

FieldView Index::view(const std::string& name) {
  static const Field unknown_field;
  const Field* field = catalog_.find(name);
  Column& column = stored(name).column;
  column.pad(rows());
  return {field != nullptr ? *field : unknown_field, column};
}

const WordIndex& Index::words(const std::string& name) {
  index_words(name, [] { return false; });
  return stored(name).words;
}

bool Index::index_words(const std::string& name, const IsTurnOver& is_turn_over) {
  StoredField& found = stored(name);
  return found.words.catch_up(found.column, breaker_, is_turn_over);
}

Strings Index::keys_of(Row row, const Target& reference) {
  Strings keys;
  if (!records().live().has(row)) return keys;
  const FieldView key = view(reference.key);
  key.column.each_value(key.column.at(row),
                        [&](Code value) { keys.push_back(key.column.key(value, key.field)); });
  return keys;
}

void Index::enrich(Row row, std::size_t target, const Strings& keys) {
  Table& source = tables_[target];
  std::vector<Row> named;
  for (const std::string& key : keys) {
    if (const auto found = source.find(key)) named.push_back(*found);
  }
  if (named.empty()) return;
  ++enrichments_;
  for (const std::string& name : catalog_.domain().targets[target].fields) {
    const Column& from = source.stored(name).column;
    Column& to = tables_[0].stored(name).column;
    if (keys.size() == 1) {
      to.set(row, to.add_copy(from, from.at(named[0])));
      continue;
    }
    std::vector<Code> values;
    for (const Row other : named) {
      from.each_value(from.at(other),
                      [&](Code value) { values.push_back(to.add_copy(from, value)); });
    }
    to.set(row, to.add_list(values));
  }
}

bool Index::write(Batch batch) {
  ++changes_;
  const std::vector<Target>& targets = catalog_.domain().targets;
  const std::size_t target = batch.target;
  Table& table = tables_[target];
  const Stamp stamp = batch.stamp;
  const std::vector<Row> written = table.write(std::move(batch), [&](Row row) {
    for (std::size_t i = 1; target == 0 && i < targets.size(); ++i) {
      for (const std::string& key : keys_of(row, targets[i]))
        links_ -= referrers_[i].of(key).erase(row);
    }
  });
  if (stamp.is_event && !written.empty() && !refused_.empty()) {
    refused_.repair({targets[target].path, std::string(table.id(written[0]))}, stamp);
  }

  if (target == 0) {
    for (std::size_t i = 1; i < targets.size(); ++i) {
      for (const Row row : written) {
        const Strings keys = keys_of(row, targets[i]);
        for (const std::string& key : keys)
          links_ += referrers_[i].of(key).insert(row).second ? 1 : 0;
        enrich(row, i, keys);
      }
    }
  } else {
    ankerl::unordered_dense::set<Row> touched;
    for (const Row changed : written) {
      const auto& referrers = referrers_[target].of(table.id(changed));
      touched.insert(referrers.begin(), referrers.end());
    }
    for (const Row row : touched) enrich(row, target, keys_of(row, targets[target]));
    table.sweep();
  }
  tables_[0].sweep();
  return !written.empty();
}

}  // namespace crosstally::local
