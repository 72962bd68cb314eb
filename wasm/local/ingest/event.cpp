#include "crosstally/local/event.hpp"

#include <charconv>

#include "crosstally/local/debezium.hpp"
#include "crosstally/local/spelling.hpp"

namespace crosstally::local {
namespace {

Problem bad_event(std::initializer_list<std::string_view> parts) {
  return {invalid_data, concat(parts)};
}

// "db.schema.table", "schema.table", "db.table" and "table", as far as the source has those parts.
Strings names_of_table(Value source) {
  const std::string_view table = source[source["table"] ? "table" : "collection"].text();
  const std::string_view schema = source["schema"].text();
  const std::string_view database = source["db"].text();
  Strings names;
  if (table.empty()) return names;
  if (!database.empty() && !schema.empty()) {
    names.push_back(concat({database, ".", schema, ".", table}));
  }
  for (const std::string_view parent : {schema, database}) {
    if (!parent.empty()) names.push_back(concat({parent, ".", table}));
  }
  names.emplace_back(table);
  return names;
}

// Debezium's heartbeats, and its marks around a transaction.
bool is_notice(Value body) {
  if (body["op"] || body["entity"]) return false;
  const bool is_heartbeat = body["ts_ms"] && ++body.begin() == body.end();
  return is_heartbeat || body["status"].text() == "BEGIN" || body["status"].text() == "END";
}

// A snapshot begins by dropping each table, which says nothing of its rows.
bool empties_table(Value schema_change) {
  const std::string ddl = fold_case(shorten(trim(schema_change["ddl"].text()), 20));
  const std::string_view snapshot = schema_change["source"]["snapshot"].text();
  return (ddl.starts_with("truncate") || ddl.starts_with("drop table")) &&
         (snapshot.empty() || snapshot == "false");
}

MaybeProblem read_debezium_change(Value change, Value schema, Event& event) {
  const std::string_view op = change["op"].text();
  if (op == "t" || change["ddl"]) {
    return bad_event({"The table ", quote(change["source"]["table"].text()),
                      " was truncated or dropped, which is not applied. Build the index anew from "
                      "a snapshot."});
  }
  const bool deleted = op == "d";
  if (!deleted && op != "c" && op != "u" && op != "r") {
    return bad_event({"The Debezium op ", quote(op), " is not one of c, r, u and d."});
  }
  const std::string_view side = deleted ? "before" : "after";
  if (!change[side].is_object()) {
    return bad_event({"The event needs the row, as an object, in ", side, "."});
  }
  const auto stamp = debezium::log_position(change);
  if (!stamp) return bad_event({"The event's source has no log position or ts_ms to order it by."});

  event.columns = debezium::member_schema(schema, side);
  auto decoded = debezium::decode_decimals(change[side], event.columns);
  if (!decoded) return decoded.error();
  event.decoded = std::move(*decoded);
  event.data = event.decoded ? event.decoded->document.root() : change[side];
  event.stamp = *stamp;
  event.stamp.deleted = deleted;
  return deleted ? MaybeProblem() : debezium::check_available(event.data);
}

MaybeProblem read_own_change(Value body, Event& event) {
  const std::string_view op = body["op"].text();
  if (op != "upsert" && op != "delete") {
    return bad_event({"The event's op must be \"upsert\" or \"delete\", but is ", quote(op), "."});
  }
  const auto version = read_whole(body["version"].text());
  if (!version)
    return bad_event({"The event's version must be a whole number, from 0 to 2^64 - 1."});
  const Value id = body["id"];
  if (id && (id.text().empty() || id.type() == TokenType::boolean)) {
    return bad_event({"The event's id must be a string or a number."});
  }
  event.id = id.text();
  event.stamp = {.is_event = true, .version = *version, .deleted = op == "delete"};
  if (!event.stamp.deleted || !id) event.data = body["data"];
  if (!event.stamp.deleted && !event.data.is_object()) {
    return bad_event({"An upsert needs the whole row, as an object, in data."});
  }
  return {};
}

}  // namespace

std::optional<std::uint64_t> read_whole(std::string_view text, int base) {
  std::uint64_t number = 0;
  const char* first = std::to_address(text.begin());
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(first, last, number, base);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

std::optional<Event> read_event(Value json) {
  const bool is_wrapped = json["payload"].type() != TokenType::absent && !json["entity"];
  const Value body = is_wrapped ? json["payload"] : json;
  if (!body || is_notice(body)) return {};
  Event event;
  if (!body.is_object()) {
    event.fault = bad_event({"An event must be an object."});
  } else if (body["source"].is_object() && !body["entity"]) {
    // Neither a message that an application wrote into the log nor most DDL changes a row.
    if (body["op"].text() == "m" || (body["ddl"] && !empties_table(body))) return {};
    event.entities = names_of_table(body["source"]);
    event.fault = read_debezium_change(body, json["schema"], event);
  } else {
    if (!body["entity"].text().empty()) event.entities.emplace_back(body["entity"].text());
    event.fault = read_own_change(body, event);
  }
  if (!event.fault && event.entities.empty()) {
    event.fault = bad_event({"The event names no entity or table."});
  }
  return event;
}

}  // namespace crosstally::local
