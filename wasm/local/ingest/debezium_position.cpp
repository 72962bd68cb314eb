// A stamp has two numbers, and a log position up to seven. Only the changes to one row need an
// order, so each position keeps the parts that can tell those apart.
#include <array>

#include "crosstally/local/debezium.hpp"
#include "crosstally/local/digest.hpp"
#include "crosstally/local/spelling.hpp"

namespace crosstally::local::debezium {
namespace {

using Whole = std::optional<std::uint64_t>;

Whole whole(Value number) { return read_whole(number.text()); }

std::optional<Stamp> stamp_of(Whole version, std::uint64_t step, const Origin& origin = {}) {
  if (!version) return {};
  return Stamp{.is_event = true, .version = *version, .step = step, .origin = origin};
}

struct Part {
  std::uint64_t value;
  unsigned bits;
};

// One number that compares as the parts do in turn. A part too large for its bits fills them.
std::uint64_t pack(std::initializer_list<Part> parts) {
  std::uint64_t packed = 0;
  for (const auto& [value, bits] : parts) {
    packed = packed << bits | std::min(value, (std::uint64_t{1} << bits) - 1);
  }
  return packed;
}

// The three numbers of a position such as "00000027:00000758:0005".
std::optional<std::array<std::uint64_t, 3>> read_triple(std::string_view text, char separator) {
  std::array<std::uint64_t, 3> numbers{};
  for (std::uint64_t& number : numbers) {
    const std::string_view digits = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), digits.size() + 1));
    const Whole read = read_whole(digits, 16);
    if (!read) return {};
    number = *read;
  }
  return numbers;
}

// A transaction may write before a snapshot and commit after it, so its own LSN is too low.
// `sequence`, the JSON of [last commit, LSN], then holds a later one. It is also all that the rows
// of an incremental snapshot have.
std::optional<Stamp> postgresql_position(Value source, bool is_snapshot) {
  const Whole lsn = whole(source["lsn"]);
  Whole latest = lsn;
  Origin origin;
  if (auto sequence = Document::read(source["sequence"].text())) {
    for (const Value position : sequence->root()) latest = std::max(latest, whole(position));
    origin.commit = whole(sequence->root().first()).value_or(0);
    if (origin.commit == 0) origin.capture = Capture::first_change;
  }
  return stamp_of(latest, is_snapshot ? 0 : lsn.value_or(0) + 1, origin);
}

// Changes often share an SCN. `rs_id` places each in the redo log: "0x000024.00004a1e.0010".
std::optional<Stamp> oracle_position(Value source, bool is_snapshot) {
  const auto [log, block, offset] =
      read_triple(replace_all(trim(source["rs_id"].text()), "0x", ""), '.')
          .value_or(std::array<std::uint64_t, 3>{});
  const std::uint64_t statement = whole(source["ssn"]).value_or(0);
  return stamp_of(whole(source["scn"]),
                  is_snapshot ? 0 : pack({{block, 32}, {offset, 16}, {statement + 1, 16}}),
                  {.commit = whole(source["commit_scn"]).value_or(0)});
}

std::uint64_t digest_of(Value value, std::uint64_t digest = 0) {
  digest = hash_bytes(value.text(), digest + static_cast<std::uint64_t>(value.type()));
  for (const Value part : value) digest = digest_of(part, hash_bytes(part.name(), digest));
  return digest;
}

void read_rows(Value change, Origin& origin) {
  constexpr std::uint64_t no_row = 1;
  const std::string_view op = change["op"].text();
  if (op == "c" || change["before"]) {
    origin.row_before = op == "c" ? no_row : digest_of(change["before"]);
  }
  origin.row_after = op == "d" ? no_row : digest_of(change["after"]);
}

// MySQL writes a GTID as "source:number", and MariaDB as "domain-server-number".
void read_gtid(std::string_view gtid, Origin& origin) {
  const bool is_mysql = has(gtid, ":");
  const std::size_t last_mark = gtid.rfind(is_mysql ? ':' : '-');
  if (last_mark == std::string_view::npos) return;
  origin.gtid_source = hash_bytes(gtid.substr(0, is_mysql ? last_mark : gtid.find('-')));
  origin.commit = read_whole(gtid.substr(last_mark + 1)).value_or(0);
}

// The file is named like "mysql-bin.000003".
std::optional<Stamp> binlog_position(Value source, bool is_snapshot) {
  const std::string_view file = source["file"].text();
  const std::size_t dot = file.rfind('.');
  const Whole offset = whole(source["pos"]);
  if (!offset) return {};

  Origin origin{.server = hash_bytes(file.substr(0, dot), whole(source["server_id"]).value_or(0))};
  read_gtid(source["gtid"].text(), origin);

  const std::uint64_t row = is_snapshot ? 0 : whole(source["row"]).value_or(0) + 1;
  return stamp_of(read_whole(file.substr(dot + 1)), pack({{*offset, 40}, {row, binlog_row_bits}}),
                  origin);
}

// SQL Server counts log files, blocks and slots. Db2 has the whole position in the last number.
std::optional<Stamp> commit_position(Value source) {
  const std::string_view text = source["commit_lsn"].text();
  const auto commit = read_triple(text, ':');
  if (!commit) return {};
  const auto [file, block, slot] = *commit;
  const auto [own_file, own_block, own_slot] =
      read_triple(source["change_lsn"].text(), ':').value_or(std::array<std::uint64_t, 3>{});
  constexpr std::size_t db2_length = 34;
  if (text.size() == db2_length) return stamp_of(slot, own_slot);

  // A transaction may span files, so a change's file counts back from that of its commit.
  constexpr std::uint64_t most_files = 255;
  const std::uint64_t recency = most_files - std::min(most_files, file - own_file);
  // An update that comes as a delete and an insert gives both one position.
  const std::uint64_t serial = whole(source["event_serial_no"]).value_or(0);
  return stamp_of(pack({{file, 32}, {block, 32}}),
                  pack({{slot, 12}, {recency, 8}, {own_block, 30}, {own_slot, 12}, {serial, 2}}));
}

// The last resort, as it can tie.
std::optional<Stamp> clock_position(Value source, bool is_update) {
  const std::uint64_t within_ms = whole(source["ts_us"]).value_or(0) % 1000;
  return stamp_of(whole(source["ts_ms"]), within_ms * 2 + (is_update ? 1 : 0));
}

Log log_of(Value source) {
  // Null counts too: the clock must never stand in for a log, whose numbers it would outrank.
  const auto names = [&](std::string_view name) {
    return source[name].type() != TokenType::absent;
  };
  if (names("lsn") || source["connector"].text() == "postgresql") return Log::postgresql;
  if (names("scn")) return Log::oracle;
  if (names("file")) return Log::binlog;
  return names("commit_lsn") ? Log::commit_lsn : Log::clock;
}

std::optional<Stamp> position_in(Log log, Value change) {
  const Value source = change["source"];
  const std::string_view op = change["op"].text();
  // A snapshot's rows bear the position at which the first change after them may lie.
  const bool is_snapshot = op == "r";
  switch (log) {
    case Log::postgresql: return postgresql_position(source, is_snapshot);
    case Log::oracle: return oracle_position(source, is_snapshot);
    case Log::binlog: return binlog_position(source, is_snapshot);
    case Log::commit_lsn: return commit_position(source);
    default: return clock_position(source, op == "u");
  }
}

// 0 if the source does not say where its table is.
std::uint64_t table_of(Value source) {
  if (!source["name"] && !source["db"] && !source["schema"]) return 0;
  std::uint64_t digest = 0;
  for (const std::string_view part : {"name", "db", "schema"}) {
    digest = hash_bytes(source[part].text(), digest + 1);
  }
  return digest;
}

}  // namespace

std::optional<Stamp> log_position(Value change) {
  const Value source = change["source"];
  const bool is_snapshot = change["op"].text() == "r";
  const Log log = log_of(source);
  const std::uint64_t time = whole(source["ts_ms"]).value_or(0);
  std::optional<Stamp> stamp = position_in(log, change);
  // A snapshot's row without a position is older than any change.
  if (!stamp && is_snapshot && log != Log::clock) stamp = stamp_of(0, time);
  if (!stamp) return {};

  Origin& origin = stamp->origin;
  origin.log = log;
  origin.table = table_of(source);
  origin.time = time;
  if (log == Log::binlog || log == Log::clock) read_rows(change, origin);
  if (is_snapshot) {
    const bool is_incremental = source["snapshot"].text() == "incremental";
    origin.capture = is_incremental ? Capture::incremental_snapshot : Capture::snapshot;
  }
  return stamp;
}

}  // namespace crosstally::local::debezium
