#include "crosstally/local/event.hpp"

#include <charconv>
#include <cmath>

#include "crosstally/base/dates.hpp"

namespace crosstally::local {
namespace {

Problem bad_event(std::initializer_list<std::string_view> parts) {
  return {invalid_data, concat(parts)};
}

// Versions may pass 2^53, so they are read from the text, whether of a number or of a string.
std::optional<std::uint64_t> read_whole(std::string_view text, int base = 10) {
  std::uint64_t number = 0;
  const char* first = std::to_address(text.begin());
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(first, last, number, base);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

std::optional<Stamp> stamp_of(std::optional<std::uint64_t> version,
                              std::optional<std::uint64_t> step) {
  if (!version) return {};
  return Stamp{.is_event = true, .version = *version, .step = step.value_or(0)};
}

// Where a change lies in its database's log. A clock is the last resort: it can tie.
std::optional<Stamp> log_position(Value change) {
  const Value source = change["source"];
  const auto whole = [&](std::string_view name) { return read_whole(source[name].text()); };
  // A snapshot's rows bear the position at which the first change after them may lie.
  const bool is_snapshot = change["op"].text() == "r";
  if (source["lsn"]) return stamp_of(whole("lsn"), is_snapshot ? 0 : 1);  // PostgreSQL
  if (source["scn"]) return stamp_of(whole("scn"), whole("ssn"));         // Oracle
  if (source["file"] && whole("pos")) {  // MySQL and MariaDB: "mysql-bin.000003"
    const std::string_view file = source["file"].text();
    constexpr unsigned row_bits = 24;
    const std::uint64_t row = is_snapshot ? 0 : whole("row").value_or(0) + 1;
    return stamp_of(read_whole(file.substr(file.rfind('.') + 1)), *whole("pos") << row_bits | row);
  }
  if (source["commit_lsn"]) {  // SQL Server: "00000027:00000758:0005"
    const std::string commit = replace_all(source["commit_lsn"].text(), ":", "");
    const std::string within = replace_all(source["change_lsn"].text(), ":", "");
    if (commit.size() != 20) return {};
    const std::string step =
        commit.substr(16) + (within.size() == 20 ? within.substr(8) : "000000000000");
    return stamp_of(read_whole(commit.substr(0, 16), 16), read_whole(step, 16));
  }
  const std::uint64_t within_ms = whole("ts_us").value_or(0) % 1000;
  return stamp_of(whole("ts_ms"), within_ms * 2 + (change["op"].text() == "u" ? 1 : 0));
}

// Debezium writes days, milliseconds, microseconds or nanoseconds. Without the schema, size tells.
double debezium_instant(Value schema, std::string_view field, double number) {
  std::string_view type;
  for (const Value part : schema["fields"]) {
    for (const Value column : part["field"].text() == "after" ? part["fields"] : Value()) {
      if (column["field"].text() == field) type = column["name"].text();
    }
  }
  const double size = type.empty() ? std::abs(number) : NAN;
  if (type.ends_with(".Date") || size < 3e6) return number * day_ms;
  if (type.ends_with(".NanoTimestamp") || size >= 1e16) return std::round(number / 1e3) / 1e3;
  if (type.ends_with(".MicroTimestamp") || size >= 1e13) return number / 1e3;
  return number;
}

Result<std::optional<Event>> read_debezium(Value change, Value schema) {
  const std::string_view op = change["op"].text();
  const bool deleted = op == "d";
  if (!deleted && op != "c" && op != "u" && op != "r") {
    return bad_event({"The Debezium op ", quote(op), " is not one of c, r, u and d."});
  }
  const auto stamp = log_position(change);
  if (!stamp) return bad_event({"The event's source has no log position or ts_ms to order it by."});
  Event event{.entity = change["source"]["table"].text(),
              .stamp = *stamp,
              .data = change[deleted ? "before" : "after"]};
  event.stamp.deleted = deleted;
  if (!event.data.is_object()) {
    return bad_event(
        {"The event needs the row, as an object, in ", deleted ? "before." : "after."});
  }
  for (const Value column : deleted ? Value() : event.data) {
    if (column.text() == "__debezium_unavailable_value") {
      return bad_event({"The event lacks the value of ", quote(column.name()),
                        ". Set the table's REPLICA IDENTITY to FULL."});
    }
  }
  event.dialect.to_instant = std::bind_front(debezium_instant, schema);
  return std::optional(std::move(event));
}

}  // namespace

Result<std::optional<Event>> read_event(Value json) {
  const bool is_wrapped = json["payload"].type() != TokenType::absent && !json["entity"];
  const Value body = is_wrapped ? json["payload"] : json;
  if (!body) return std::optional<Event>();
  if (!body.is_object()) return bad_event({"An event must be an object."});
  if (body["source"].is_object() && !body["entity"]) return read_debezium(body, json["schema"]);

  const std::string_view op = body["op"].text();
  if (op != "upsert" && op != "delete") {
    return bad_event({"The event's op must be \"upsert\" or \"delete\", but is ", quote(op), "."});
  }
  const auto stamp = stamp_of(read_whole(body["version"].text()), 0);
  if (!stamp) return bad_event({"The event's version must be a whole number, from 0 to 2^64 - 1."});
  const Value id = body["id"];
  if (id && (id.text().empty() || id.type() == TokenType::boolean)) {
    return bad_event({"The event's id must be a string or a number."});
  }
  Event event{.entity = body["entity"].text(), .id = id.text(), .stamp = *stamp};
  event.stamp.deleted = op == "delete";
  if (!event.stamp.deleted || !id) event.data = body["data"];
  if (!event.stamp.deleted && !event.data.is_object()) {
    return bad_event({"An upsert needs the whole row, as an object, in data."});
  }
  return std::optional(std::move(event));
}

}  // namespace crosstally::local
