#include "crosstally/local/opensearch_writer.hpp"

namespace crosstally::local {
namespace {

constexpr std::size_t most_repeats = 50;

std::string scripted_upsert(std::string_view id, std::string_view script, std::string_view params) {
  return concat({R"({"update":{"retry_on_conflict":20,"_id":)", dump(id), "}}\n",
                 R"({"scripted_upsert":true,"upsert":{},"script":{"source":)", script,
                 R"(,"params":)", params, "}}\n"});
}

// A script as a JSON string, without the indentation that every bulk line would repeat.
std::string script_json(std::string_view script) { return dump(replace_all(script, "  ", "")); }

Strings keys_in(const Json& data, const Target& reference) {
  Strings keys;
  // A single value iterates as a list of one.
  for (const Json& key : member(data, reference.key)) keys.push_back(keyword_of(key));
  return keys;
}

}  // namespace

OpenSearchWriter::OpenSearchWriter(Catalog& catalog)
    : catalog_(catalog),
      records_path_("/" + percent_encode(catalog.domain().index)),
      ledger_path_("/crosstally-ledger-" + records_path_.substr(1)) {
  catalog.learn_id_field(catalog.domain().targets[0].id);
  send({"PUT", records_path_, dump(records_index())});
  read_mapping([this] {
    send({"PUT", ledger_path_, dump(ledger_index())});
    return MaybeProblem();
  });
}

void OpenSearchWriter::read_mapping(std::function<MaybeProblem()> then) {
  send({"GET", records_path_ + "/_mapping"}, [this, then = std::move(then)](const Json& reply) {
    const MaybeProblem fault =
        mapped_.learn(member(reply.empty() ? reply : reply.front(), "mappings"), catalog_);
    return fault ? fault : then();
  });
}

// Another writer may have mapped the same field in another way. The mapping then says what is left
// to do.
void OpenSearchWriter::extend_mapping(Json properties) {
  send({"PUT", records_path_ + "/_mapping", dump(json_object("properties", std::move(properties)))},
       [this](const Json& reply) {
         read_mapping([this, reply, before = mapped_.size()]() -> MaybeProblem {
           if (mapped_.size() > before) return {};
           return server_fault(reply.contains("error") ? reply["error"] : reply);
         });
         return MaybeProblem();
       });
  steps_.back().may_conflict = true;
}

bool OpenSearchWriter::write(Batch batch) {
  if (batch.rows() == 0) return false;
  waiting_.push_back(std::move(batch));
  return true;
}

void OpenSearchWriter::send(Request request, Handler handle) {
  steps_.push_back({std::move(request), std::move(handle)});
}

void OpenSearchWriter::send_records(std::string lines) {
  send({"POST", records_path_ + "/_bulk?filter_path=errors,items.*.error", std::move(lines), true},
       [](const Json& reply) -> MaybeProblem {
         if (member(reply, "errors") == false) return {};
         const Json& items = member(reply, "items");
         return server_fault(items.empty() || items.front().empty()
                                 ? reply
                                 : member(items.front().front(), "error"));
       });
}

const OpenSearchWriter::Request* OpenSearchWriter::next() {
  if (steps_.empty()) {
    if (Json lacking = mapped_.lacking(catalog_); !lacking.empty()) {
      extend_mapping(std::move(lacking));
    } else if (!waiting_.empty()) {
      start_round();
    } else if (std::exchange(needs_refresh_, false)) {
      refresh();
    } else if (!std::exchange(has_updated_refused_, true)) {
      update_refused();
    }
  }
  if (!steps_.empty()) return &steps_.front().request;
  has_updated_refused_ = false;
  return nullptr;
}

MaybeProblem OpenSearchWriter::receive(int status, std::string_view body) {
  const Handler handle = std::move(steps_.front().handle);
  const bool is_conflict = steps_.front().may_conflict && status == 400;
  steps_.pop_front();
  const Json reply = Json::parse(body, nullptr, false);
  const Json& error = member(reply, "error");
  MaybeProblem fault;
  if (member(error, "type") == "resource_already_exists_exception") return {};
  if (status / 100 != 2 && !is_conflict) {
    fault = Problem{write_failed, concat({"OpenSearch answered with HTTP ", format_count(status),
                                          error.is_null() ? "." : ": " + root_cause(error)})};
  } else if (!reply.is_object()) {
    fault = Problem{write_failed, "The reply is not OpenSearch's JSON. Check the url."};
  } else if (repeats_ > most_repeats) {
    fault = Problem{write_failed,
                    "Other writers keep changing the same records. Send the events again."};
  } else if (handle) {
    fault = handle(reply);
  }
  if (fault) drop_waiting();
  return fault;
}

void OpenSearchWriter::drop_waiting() {
  steps_.clear();
  waiting_.clear();
  next_row_ = 0;
  repeats_ = 0;
  has_updated_refused_ = false;
  is_forgetting_ = false;
  unordered_.clear();
}

void OpenSearchWriter::refresh() {
  send({"POST", records_path_ + "/_refresh"}, [](const Json& reply) -> MaybeProblem {
    const Json& failures = member(member(reply, "_shards"), "failures");
    return failures.empty() ? MaybeProblem() : server_fault(failures.front());
  });
}

RowName OpenSearchWriter::row_name(std::size_t target, std::string_view id) const {
  return {catalog_.domain().targets[target].path, std::string(id)};
}

void OpenSearchWriter::read_ledger(Entries entries, std::function<void(Entries)> then) {
  Strings ids;
  for (const auto& [id, entry] : entries) {
    if (entry.is_null()) ids.push_back(id);
  }
  fetch_ledger(
      ids, Part::everything,
      [this, ids, entries = std::move(entries), then = std::move(then)](const Json& found) mutable {
        bool is_mapped = true;
        for (std::size_t i = 0; i < ids.size(); ++i) {
          const Json& entry = member(found[i], "_source");
          is_mapped = is_mapped && mapped_.covers(member(entry, "data"));
          entries[ids[i]] = entry;
        }
        if (is_mapped) return then(std::move(entries));
        read_mapping([entries = std::move(entries), then = std::move(then)]() mutable {
          then(std::move(entries));
          return MaybeProblem();
        });
      });
}

OpenSearchWriter::Entries OpenSearchWriter::unread(std::size_t target, const Strings& ids) const {
  Entries entries;
  for (const std::string& id : ids) entries[ledger_id(row_name(target, id))];
  return entries;
}

void OpenSearchWriter::repeat_if_changed(Entries used, std::function<void()> repeat) {
  Entries again;
  for (const auto& [id, entry] : used) again[id];
  read_ledger(std::move(again),
              [this, used = std::move(used), repeat = std::move(repeat)](const Entries& now) {
                if (now == used) return;
                ++repeats_;
                repeat();
              });
}

// One reference's part of the plan, with the rows that the ledger holds for these keys.
Json OpenSearchWriter::reference_params(std::size_t target, const Strings& keys,
                                        const Entries& entries) const {
  const Target& reference = catalog_.domain().targets[target];
  Json params = json_object("path", reference.path);
  Json& fields = params["fields"] = reference.fields;
  // Also the twins that are not known here, since a deleted row must empty them.
  for (const std::string& name : reference.fields) {
    if (!catalog_.domain().declared.contains(name)) fields.push_back(twin_of(name));
  }
  params["keys"] = keys;
  Json& rows = params["rows"] = Json::object();
  for (const std::string& key : keys) {
    const Json& entry = entries.find(ledger_id(row_name(target, key)))->second;
    if (!entry.is_null()) rows[key] = mapped_.stored(member(entry, "data"));
  }
  return params;
}

Json OpenSearchWriter::record_data(const std::string& id, const Entries& entries) const {
  Json data = member(entries.find(ledger_id(row_name(0, id)))->second, "data");
  if (data.is_object()) data.emplace(catalog_.id_field(), id);
  return data;
}

void OpenSearchWriter::copy_records(const Strings& ids) {
  read_ledger(unread(0, ids), [this, ids](Entries entries) {
    const std::vector<Target>& targets = catalog_.domain().targets;
    Entries referred;
    for (std::size_t i = 1; i < targets.size(); ++i) {
      for (const std::string& id : ids)
        referred.merge(unread(i, keys_in(record_data(id, entries), targets[i])));
    }
    // A record is not read again here, or it might come to name keys that were not asked for.
    read_ledger(std::move(referred), [this, ids, records = std::move(entries)](Entries all) {
      all.insert(records.begin(), records.end());
      write_records(ids, all);
      repeat_if_changed(std::move(all), [this, ids] { copy_records(ids); });
    });
  });
}

void OpenSearchWriter::write_records(const Strings& ids, const Entries& entries) {
  const std::vector<Target>& targets = catalog_.domain().targets;
  const std::string script = script_json(record_script);
  std::string lines;
  for (const std::string& id : ids) {
    const Json data = record_data(id, entries);
    if (!data.is_object()) {
      lines += concat({R"({"delete":{"_id":)", dump(id), "}}\n"});
      continue;
    }
    Json params = json_object("data", mapped_.stored(data));
    Json& references = params["references"] = Json::array();
    for (std::size_t i = 1; i < targets.size(); ++i) {
      references.push_back(reference_params(i, keys_in(data, targets[i]), entries));
    }
    lines += scripted_upsert(id, script, dump(params));
  }
  send_records(std::move(lines));
}

void OpenSearchWriter::copy_references(std::size_t target, const Strings& ids) {
  read_ledger(unread(target, ids), [this, target, ids](const Entries& entries) {
    const Field& key = *catalog_.find(catalog_.domain().targets[target].key);
    Strings keys = ids;
    if (key.is_numeric())
      std::erase_if(keys, [](const std::string& id) { return !parse_number(id); });
    Json body = json_object("query", json_object("terms", json_object(key.name, keys)));
    body["script"]["source"] = record_script;
    body["script"]["params"]["references"].push_back(reference_params(target, keys, entries));
    update_referrers(dump(body), [this, target, ids, entries] {
      repeat_if_changed(entries, [this, target, ids] { copy_references(target, ids); });
    });
  });
}

// Update-by-query sees only refreshed records, and skips those that change while it runs.
void OpenSearchWriter::update_referrers(const std::string& body,
                                        const std::function<void()>& then) {
  refresh();
  send({"POST", records_path_ + "/_update_by_query?conflicts=proceed", body},
       [this, body, then](const Json& reply) -> MaybeProblem {
         const Json& failures = member(reply, "failures");
         if (!failures.empty() || member(reply, "timed_out") != false)
           return server_fault(failures.empty() ? reply : failures.front());
         if (member(reply, "version_conflicts") == 0) {
           then();
         } else {
           ++repeats_;
           update_referrers(body, then);
         }
         return {};
       });
}

}  // namespace crosstally::local
