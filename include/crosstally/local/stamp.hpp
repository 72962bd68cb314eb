#pragma once

#include <compare>
#include <cstdint>
#include <tuple>

#include "crosstally/base/result.hpp"

namespace crosstally::local {

// The code of a problem with two changes to one row, of which the later cannot be told.
inline constexpr std::string_view unordered = "unordered";

// What a stamp's numbers count in. Numbers of two different logs cannot be compared.
enum class Log : std::uint8_t {
  versions,    // the `version` of our own events
  unrecorded,  // a ledger entry of format 1, which did not say
  postgresql,
  oracle,
  binlog,      // MySQL and MariaDB
  commit_lsn,  // SQL Server and Db2
  clock,
};

// How Debezium came by a row.
enum class Capture : std::uint8_t {
  change,
  first_change,  // in the first transaction that PostgreSQL streamed after a start
  snapshot,
  incremental_snapshot,
};

// What Debezium says of a change beside its position. Names and rows are kept as digests, and 0
// stands for what it did not say.
struct Origin {
  Log log = Log::versions;
  Capture capture = Capture::change;
  std::uint64_t table = 0;   // with its connector, database and schema
  std::uint64_t time = 0;    // by the database's clock, in milliseconds
  std::uint64_t commit = 0;  // Oracle's commit SCN, PostgreSQL's last commit, or a GTID's number
  // These are for binlogs alone.
  std::uint64_t server = 0;
  std::uint64_t gtid_source = 0;
  // These tell apart the changes that share a position in a binlog, or a time.
  std::uint64_t row_before = 0;
  std::uint64_t row_after = 0;

  bool is_snapshot() const { return capture >= Capture::snapshot; }
};

// The bits of a binlog stamp's `step` that hold the row's number within its log event.
inline constexpr unsigned binlog_row_bits = 24;

// Where a write to a row stands among the other writes to it.
struct Stamp {
  bool is_event = false;  // a loaded row is older than any event
  std::uint64_t version = 0;
  std::uint64_t step = 0;  // within the version, for logs that count in two parts
  bool deleted = false;
  std::uint64_t digest = 0;  // of the data
  Origin origin;
};

// Greater if the change that has just come happened after the one held, whatever their data.
Result<std::strong_ordering> compare_changes(const Stamp& incoming, const Stamp& held);

// Whether a write takes the place of the one held. Fails with `unordered` if that matters to the
// row and cannot be known.
Result<bool> supersedes(const Stamp& incoming, const Stamp& held);

}  // namespace crosstally::local
