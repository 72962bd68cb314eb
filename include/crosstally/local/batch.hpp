#pragma once

#include "crosstally/local/refused_changes.hpp"
#include "crosstally/local/typing.hpp"

namespace crosstally::local {

// Typed rows for one target: a whole file, or the one row of an event.
struct Batch {
  std::size_t target = 0;
  Stamp stamp;
  Column ids;            // distinct, so row n has the code n + 1
  std::string id_field;  // empty when the rows were numbered
  std::vector<TypedColumn> columns;
  std::size_t event = 0;  // the caller's number for the event

  std::size_t rows() const { return ids.rows(); }
};

struct BatchOrder {
  std::size_t target = 0;
  Stamp stamp;
  Dialect dialect;
  std::string_view id;           // an event's own, which its data need not repeat
  std::size_t first_number = 1;  // for rows without ids
  std::size_t event = 0;
};

// Matches a raw table's fields to the catalog's, checks its ids and types its values.
Result<Batch> make_batch(RawTable& raw, const Catalog& catalog, const BatchOrder& order);

// Where batches go: an index in memory, or OpenSearch.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  // Why the batch cannot be written, if it cannot.
  virtual MaybeProblem refusal(const Batch& batch) const = 0;
  // False when every row was already there in the same or a newer version.
  virtual bool write(Batch batch) = 0;

  // Remembers the change until its row gets a later one, or `forget_refused` is called.
  virtual void note_refused(RefusedChange change) = 0;
  virtual void forget_refused() = 0;
  virtual const RefusedChanges& refused() const = 0;

  // Turns the values that it holds for a field into keywords, if it does not hold them so already.
  virtual void widen(const Field& /*held*/) {}

  // How many of its rows the batch would replace, as far as it knows.
  virtual std::size_t replaced_by(const Batch& /*batch*/) const { return 0; }

  // How many records it has held, for numbering those without ids.
  virtual std::size_t rows() const = 0;
};

// Refuses what would pass the limits on rows and memory.
MaybeProblem check_size(std::size_t rows, std::uint64_t bytes);

}  // namespace crosstally::local
