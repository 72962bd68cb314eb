#pragma once

#include <deque>

#include "crosstally/local/opensearch_fields.hpp"
#include "crosstally/local/opensearch_mapping.hpp"

namespace crosstally::local {

// Writes batches to OpenSearch. It does no I/O: the caller sends each request and hands back the
// reply, until there are none left.
//
// OpenSearch's own versions cannot order events: update-by-query raises them, and it forgets a
// delete within a minute. So a second index, the ledger, keeps the newest stamp and data of every
// row for good. A round enters its rows there, copies what the ledger then holds to the records,
// and reads the ledger again; if another writer got in between, it copies again. Whoever writes a
// record last has therefore written the newest, and repeating an event repairs a broken round.
class OpenSearchWriter final : public Sink {
 public:
  struct Request {
    std::string_view method;
    std::string path;
    std::string body;
    bool is_lines = false;  // newline-delimited JSON
  };

  // The first requests create the indices, or read the fields of those that exist.
  explicit OpenSearchWriter(Catalog& catalog);

  MaybeProblem refusal(const Batch& batch) const override {
    return check_writable(batch, catalog_);
  }
  bool write(Batch batch) override;
  std::size_t rows() const override { return 0; }

  // Null once everything is written and can be searched.
  const Request* next();
  // A failure drops all that was waiting.
  MaybeProblem receive(int status, std::string_view body);
  void drop_waiting();

 private:
  using Handler = std::function<MaybeProblem(const Json& reply)>;
  struct Step {
    Request request;
    Handler handle;
    bool may_conflict = false;  // the handler also gets the reply to a bad request
  };
  // The ledger's documents by id, null where it has none.
  using Entries = std::map<std::string, Json>;

  void send(Request request, Handler handle = {});
  void send_bulk(const std::string& index, std::string lines);
  void read_mapping(std::function<MaybeProblem()> then);
  void extend_mapping(Json properties);
  void refresh();
  void start_round();
  std::string ledger_id(std::size_t target, std::string_view id) const;

  Entries unread(std::size_t target, const Strings& ids) const;
  // Fills in the entries that are null.
  void read_ledger(Entries entries, std::function<void(Entries)> then);
  Json record_data(const std::string& id, const Entries& entries) const;
  void repeat_if_changed(Entries used, std::function<void()> repeat);
  void copy_records(const Strings& ids);
  void write_records(const Strings& ids, const Entries& entries);
  void copy_references(std::size_t target, const Strings& ids);
  void update_referrers(const std::string& body, const std::function<void()>& then);
  Json reference_params(std::size_t target, const Strings& keys, const Entries& entries) const;

  Catalog& catalog_;
  std::string records_path_;
  std::string ledger_path_;
  MappedFields mapped_;
  std::deque<Batch> waiting_;
  Row next_row_ = 0;  // of the first waiting batch
  std::deque<Step> steps_;
  std::size_t repeats_ = 0;
  bool needs_refresh_ = false;
};

}  // namespace crosstally::local
