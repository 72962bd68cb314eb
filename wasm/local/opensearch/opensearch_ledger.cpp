// The writer's changes to the ledger. Each is made on condition that the document is still as it
// was read, and is tried again if another writer got ahead.
#include "crosstally/base/json_text.hpp"
#include "crosstally/local/opensearch_writer.hpp"

namespace crosstally::local {
namespace {

constexpr std::size_t round_rows = 1'000;
constexpr std::size_t round_bytes = std::size_t{4} << 20;
constexpr int http_conflict = 409;

// The document that lists refused changes. The id of a row's document always has a colon.
constexpr std::string_view refused_id = "refused";

// A deleted row has no data.
std::string row_document(const Batch& batch, Row row, const Json& stamp) {
  JsonText out;
  out.open('{').name("format").count(ledger_format);
  for (const auto& [name, value] : stamp.items()) out.name(name).raw(dump(value));
  if (!batch.stamp.deleted) {
    out.name("data").open('{');
    for (const auto& [field, column, places] : batch.columns) {
      if (column.at(row) != no_value)
        column.write(column.at(row), field, Column::Gaps::left_out, out.name(field.name));
    }
    out.close('}');
  }
  return out.close('}').take();
}

// Bulk lines that put `document` in the place of what was `found`, unless that has changed.
std::string conditional_write(std::string_view id, const Json& found, std::string_view document) {
  Json action = json_object("_id", id);
  const bool exists = found.contains("_source");
  if (exists) {
    action["if_seq_no"] = member(found, "_seq_no");
    action["if_primary_term"] = member(found, "_primary_term");
  }
  return concat({dump(json_object(exists ? "index" : "create", action)), "\n", document, "\n"});
}

Json refused_to_json(const RefusedChanges& changes) {
  Json list = Json::array();
  for (const auto& [row, change] : changes.by_row()) {
    Json& entry = list.emplace_back(stamp_to_json(change.stamp));
    entry["entity"] = change.entity;
    entry["path"] = row.path;
    entry["id"] = row.id;
    entry["needsLaterChange"] = change.needs_later_change;
    entry["cause"] = change.cause;
  }
  return list;
}

RefusedChanges refused_from_json(const Json& list) {
  RefusedChanges changes;
  for (const Json& entry : list) {
    const auto text = [&](std::string_view name) {
      return std::string(text_of(member(entry, name)));
    };
    changes.restore({.entity = text("entity"),
                     .row = {text("path"), text("id")},
                     .stamp = stamp_from_json(entry),
                     .needs_later_change = member(entry, "needsLaterChange") == true,
                     .cause = text("cause")});
  }
  return changes;
}

MaybeProblem check_found(const Json& found) {
  if (found.contains("error")) return server_fault(found["error"]);
  const Json& format = member(member(found, "_source"), "format");
  if (format.is_null() || format == ledger_format) return {};
  return Problem{write_failed, "A later version of Crosstally has written to the ledger: upgrade."};
}

}  // namespace

std::string OpenSearchWriter::ledger_id(const RowName& row) {
  return concat({percent_encode(row.path), ":", row.id});
}

void OpenSearchWriter::fetch_ledger(const Strings& ids, Part part,
                                    std::function<void(const Json&)> then) {
  if (ids.empty()) return then(Json::array());
  const std::string_view query = part == Part::everything ? "" : "?_source_excludes=data";
  send({"POST", concat({ledger_path_, "/_mget", query}), dump(json_object("ids", ids))},
       [count = ids.size(), then = std::move(then)](const Json& reply) -> MaybeProblem {
         const Json& documents = member(reply, "docs");
         if (!documents.is_array() || documents.size() != count) return server_fault(reply);
         for (const Json& found : documents) {
           if (MaybeProblem fault = check_found(found)) return fault;
         }
         then(documents);
         return {};
       });
}

void OpenSearchWriter::write_ledger(std::string lines, std::size_t count,
                                    std::function<void(const std::vector<std::size_t>&)> then) {
  if (count == 0) return then({});
  send({"POST", ledger_path_ + "/_bulk?filter_path=errors,items.*.error,items.*.status",
        std::move(lines), true},
       [this, count, then = std::move(then)](const Json& reply) -> MaybeProblem {
         std::vector<std::size_t> overtaken;
         if (member(reply, "errors") != false) {
           const Json& items = member(reply, "items");
           if (!items.is_array() || items.size() != count) return server_fault(reply);
           for (std::size_t i = 0; i < count; ++i) {
             const Json& outcome = items[i].empty() ? items[i] : items[i].front();
             if (member(outcome, "status") == http_conflict) {
               overtaken.push_back(i);
             } else if (outcome.contains("error")) {
               return server_fault(outcome["error"]);
             }
           }
           ++repeats_;
         }
         then(overtaken);
         return {};
       });
}

void OpenSearchWriter::start_round() {
  std::map<std::string, Changes> changes;
  std::map<std::size_t, Strings> ids;
  std::size_t bytes = 0;
  for (std::size_t count = 0; count < round_rows && bytes < round_bytes && !waiting_.empty();
       ++count) {
    const Batch& batch = waiting_.front();
    const std::string& id = ids[batch.target].emplace_back(batch.ids.text(next_row_ + 1));
    std::string document = row_document(batch, next_row_, stamp_to_json(batch.stamp));
    bytes += document.size();
    changes[ledger_id(row_name(batch.target, id))].push_back(
        {batch.target, id, batch.stamp, batch.event, std::move(document)});
    if (++next_row_ < batch.rows()) continue;
    waiting_.pop_front();
    next_row_ = 0;
  }
  for (auto& [target, changed] : ids) sort_unique(changed);
  repeats_ = 0;
  needs_refresh_ = true;
  enter_changes(std::move(changes), [this, ids] {
    for (const auto& [target, changed] : ids) {
      target == 0 ? copy_records(changed) : copy_references(target, changed);
    }
  });
}

// Null if none of one row's changes replaces what the ledger holds.
const OpenSearchWriter::Change* OpenSearchWriter::newest_of(const Changes& changes, Stamp held) {
  const Change* newest = nullptr;
  for (const Change& change : changes) {
    auto is_newer = supersedes(change.stamp, held);
    if (!is_newer) {
      unordered_[change.event] = is_newer.error().message;
      note_refused({.entity = catalog_.domain().targets[change.target].entity,
                    .row = row_name(change.target, change.id),
                    .stamp = change.stamp,
                    .needs_later_change = true,
                    .cause = is_newer.error().message});
    } else if (*is_newer) {
      newest = &change;
      held = change.stamp;
    }
  }
  return newest;
}

void OpenSearchWriter::enter_changes(std::map<std::string, Changes> by_ledger_id,
                                     const std::function<void()>& then) {
  if (by_ledger_id.empty()) return then();
  Strings ids;
  for (const auto& [id, changes] : by_ledger_id) ids.push_back(id);
  fetch_ledger(ids, Part::without_data,
               [this, ids, all = std::move(by_ledger_id), then](const Json& found) mutable {
                 std::string lines;
                 Strings written;
                 for (std::size_t i = 0; i < ids.size(); ++i) {
                   const Change* newest =
                       newest_of(all[ids[i]], stamp_from_json(member(found[i], "_source")));
                   if (newest == nullptr) continue;
                   lines += conditional_write(ids[i], found[i], newest->document);
                   written.push_back(ids[i]);
                 }
                 write_ledger(
                     std::move(lines), written.size(),
                     [this, written, all = std::move(all), then](const auto& overtaken) mutable {
                       std::map<std::string, Changes> again;
                       for (const std::size_t i : overtaken) again.insert(all.extract(written[i]));
                       enter_changes(std::move(again), then);
                     });
               });
}

void OpenSearchWriter::forget_refused() {
  newly_refused_.clear();
  is_forgetting_ = true;
}

// Adds the new refusals to the ledger's list, and drops those whose rows have caught up. It starts
// again after each write, so the last writer to finish has seen what all the others did.
void OpenSearchWriter::update_refused() {
  fetch_ledger({std::string(refused_id)}, Part::everything, [this](const Json& lists) {
    const Json& list = lists[0];
    RefusedChanges changes;
    if (!is_forgetting_) changes = refused_from_json(member(member(list, "_source"), "changes"));
    for (const auto& [row, change] : newly_refused_.by_row()) changes.add(change);

    std::vector<RowName> rows;
    Strings ids;
    for (const auto& [row, change] : changes.by_row()) {
      if (!row.id.empty()) ids.push_back(ledger_id(rows.emplace_back(row)));
    }
    fetch_ledger(ids, Part::without_data, [this, rows, changes, list](const Json& found) mutable {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        changes.repair(rows[i], stamp_from_json(member(found[i], "_source")));
      }
      store_refused(std::move(changes), list);
    });
  });
}

void OpenSearchWriter::store_refused(RefusedChanges changes, const Json& found) {
  const Json& stored = member(member(found, "_source"), "changes");
  Json document = json_object("changes", refused_to_json(changes));
  document["format"] = ledger_format;
  const bool is_stored = stored.is_null() ? changes.empty() : stored == document["changes"];
  refused_ = std::move(changes);
  if (is_stored) {
    newly_refused_.clear();
    is_forgetting_ = false;
    // An index that has never had a list has never told its readers of one.
    if (!stored.is_null()) tell_readers();
    return;
  }
  write_ledger(conditional_write(refused_id, found, dump(document)), 1,
               [this](const auto& overtaken) {
                 if (overtaken.empty()) {
                   newly_refused_.clear();
                   is_forgetting_ = false;
                 }
                 update_refused();
               });
}

void OpenSearchWriter::tell_readers() {
  read_mapping([this] {
    if (mapped_.says_refused() == !refused_.empty()) return MaybeProblem();
    ++repeats_;
    send({"PUT", records_path_ + "/_mapping", dump(state_mapping(!refused_.empty()))});
    update_refused();
    return MaybeProblem();
  });
}

}  // namespace crosstally::local
