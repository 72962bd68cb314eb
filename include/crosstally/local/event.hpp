#pragma once

#include "crosstally/local/batch.hpp"

namespace crosstally::local {

// An upsert or a delete. It points into the document that it was read from.
struct Event {
  std::string_view entity;
  std::string_view id;  // empty when only the data holds it
  Stamp stamp;
  Value data;
  Dialect dialect;
};

// Reads our own form, or a Debezium change event with or without its schema. Nothing for the null
// that Kafka sends after a delete.
Result<std::optional<Event>> read_event(Value json);

}  // namespace crosstally::local
