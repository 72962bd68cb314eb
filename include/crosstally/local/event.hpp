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
  Strings entities;     // the names that a domain may know it by, the most specific first
  std::string_view id;  // empty when only the data holds it
  Stamp stamp;          // not `is_event` if it has no position
  Value data;
  std::unique_ptr<DecodedRow> decoded;  // if set, it holds `data`
  Value columns;                        // Debezium's schema of `data`, if it came with one
  // Why it cannot be applied. The other members then hold as much as could be read.
  MaybeProblem fault;
};

// Reads our own form, or a Debezium change event with or without its schema. Nothing for what
// changes no row, such as the null that Kafka sends after a delete.
std::optional<Event> read_event(Value json);

// Versions may pass 2^53, so they are read from the text, whether of a number or of a string.
std::optional<std::uint64_t> read_whole(std::string_view text, int base = 10);

}  // namespace crosstally::local
