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
//
// One more document of the ledger lists the refused changes, and the records' mapping tells readers
// whether there are any. Every run of requests ends by bringing both up to date.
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
  void note_refused(RefusedChange change) override { newly_refused_.add(std::move(change)); }
  void forget_refused() override;
  // As of the last run of requests.
  const RefusedChanges& refused() const override { return refused_; }

  // The events that were accepted, and then found to have no known order against the ledger's
  // rows: the causes, by the events' numbers.
  std::map<std::size_t, std::string> take_unordered() { return std::exchange(unordered_, {}); }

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
  enum class Part : std::uint8_t { everything, without_data };
  // A row on its way to the ledger.
  struct Change {
    std::size_t target = 0;
    std::string id;
    Stamp stamp;
    std::size_t event = 0;
    std::string document;
  };
  using Changes = std::vector<Change>;

  void send(Request request, Handler handle = {});
  void send_records(std::string lines);
  void read_mapping(std::function<MaybeProblem()> then);
  void extend_mapping(Json properties);
  void refresh();
  RowName row_name(std::size_t target, std::string_view id) const;

  // These are in opensearch_ledger.cpp.
  static std::string ledger_id(const RowName& row);
  // `then` gets a list with what OpenSearch says of each id.
  void fetch_ledger(const Strings& ids, Part part, std::function<void(const Json&)> then);
  // `then` gets the positions of the writes that another writer got ahead of.
  void write_ledger(std::string lines, std::size_t count,
                    std::function<void(const std::vector<std::size_t>&)> then);
  void start_round();
  void enter_changes(std::map<std::string, Changes> by_ledger_id,
                     const std::function<void()>& then);
  const Change* newest_of(const Changes& changes, Stamp held);
  void update_refused();
  void store_refused(RefusedChanges changes, const Json& found);
  void tell_readers();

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

  RefusedChanges refused_;
  RefusedChanges newly_refused_;  // not yet in the ledger
  bool is_forgetting_ = false;
  bool has_updated_refused_ = false;  // in this run of requests
  std::map<std::size_t, std::string> unordered_;
};

}  // namespace crosstally::local
