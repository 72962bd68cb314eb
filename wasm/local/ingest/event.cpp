#include "crosstally/local/event.hpp"

#include <charconv>

#include "crosstally/local/debezium.hpp"

namespace crosstally::local {
namespace {

Problem bad_event(std::initializer_list<std::string_view> parts) {
  return {invalid_data, concat(parts)};
}

Result<std::optional<Event>> read_debezium(Value change, Value schema) {
  const std::string_view op = change["op"].text();
  // A message that an application wrote into the log changes no row.
  if (op == "m") return std::optional<Event>();
  if (op == "t") {
    return bad_event({"The table ", quote(change["source"]["table"].text()),
                      " was truncated, which is not applied. Build the index anew."});
  }
  const bool deleted = op == "d";
  if (!deleted && op != "c" && op != "u" && op != "r") {
    return bad_event({"The Debezium op ", quote(op), " is not one of c, r, u and d."});
  }
  const auto stamp = debezium::log_position(change);
  if (!stamp) return bad_event({"The event's source has no log position or ts_ms to order it by."});
  const std::string_view side = deleted ? "before" : "after";
  Event event{.entity = change["source"]["table"].text(), .stamp = *stamp, .data = change[side]};
  event.stamp.deleted = deleted;
  if (!event.data.is_object()) {
    return bad_event({"The event needs the row, as an object, in ", side, "."});
  }
  if (MaybeProblem fault = deleted ? MaybeProblem() : debezium::check_available(event.data))
    return *fault;

  const Value columns = debezium::member_schema(schema, side);
  auto decoded = debezium::decode_decimals(event.data, columns);
  if (!decoded) return decoded.error();
  event.decoded = std::move(*decoded);
  if (event.decoded) event.data = event.decoded->document.root();
  event.dialect.to_instant = std::bind_front(debezium::to_instant, columns);
  return std::optional(std::move(event));
}

}  // namespace

std::optional<std::uint64_t> read_whole(std::string_view text, int base) {
  std::uint64_t number = 0;
  const char* first = std::to_address(text.begin());
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(first, last, number, base);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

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
  const auto version = read_whole(body["version"].text());
  if (!version)
    return bad_event({"The event's version must be a whole number, from 0 to 2^64 - 1."});
  const Value id = body["id"];
  if (id && (id.text().empty() || id.type() == TokenType::boolean)) {
    return bad_event({"The event's id must be a string or a number."});
  }
  Event event{.entity = body["entity"].text(),
              .id = id.text(),
              .stamp = {.is_event = true, .version = *version, .deleted = op == "delete"}};
  if (!event.stamp.deleted || !id) event.data = body["data"];
  if (!event.stamp.deleted && !event.data.is_object()) {
    return bad_event({"An upsert needs the whole row, as an object, in data."});
  }
  return std::optional(std::move(event));
}

}  // namespace crosstally::local
