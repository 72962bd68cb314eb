#pragma once

#include <optional>
#include <string>
#include <vector>

#include "crosstally/base/json.hpp"

namespace crosstally {

// A gap between two hits in one node's own order. Each node keeps its own, so ties and shared ids
// cannot confuse it, and a node that fails takes up where it left off.
struct Position {
  std::optional<double> rank = 0;  // the hits before it; unknown at the end of an unread list
  Json previous;                   // the marks of the hits on either side, where they are known
  Json next;
  bool is_end = false;
  bool has_skipped = false;  // it was reached over a partial answer, such as of a failed shard
};

// A cursor names one hit: every node's position just before it, and its own node's just after.
struct Cursor {
  std::vector<Position> before;
  std::size_t owner = 0;
  Position after;
};

// Safe in a URL. `query` is whatever decides the hits and their order.
std::string write_cursor(const Cursor& cursor, std::string_view query);
// The same, from a cursor's JSON. Anyone can do this, so a sealed cursor is still checked.
std::string seal_cursor(std::string_view payload, std::string_view query);

// Nothing for a cursor that is damaged, or was written for another query or number of nodes.
std::optional<Cursor> read_cursor(std::string_view text, std::string_view query, std::size_t nodes);

}  // namespace crosstally
