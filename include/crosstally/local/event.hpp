#pragma once

#include <memory>

#include "crosstally/local/batch.hpp"

namespace crosstally::local {

// A row that had to be written anew.
struct DecodedRow {
  std::string json;
  Document document;  // points into `json`
};

// An upsert or a delete. It points into the document that it was read from.
struct Event {
  std::string_view entity;
  std::string_view id;  // empty when only the data holds it
  Stamp stamp;
  Value data;
  Dialect dialect;
  std::unique_ptr<DecodedRow> decoded;  // if set, it holds `data`
};

// Reads our own form, or a Debezium change event with or without its schema. Nothing for what
// changes no row, such as the null that Kafka sends after a delete.
Result<std::optional<Event>> read_event(Value json);

// Versions may pass 2^53, so they are read from the text, whether of a number or of a string.
std::optional<std::uint64_t> read_whole(std::string_view text, int base = 10);

}  // namespace crosstally::local
