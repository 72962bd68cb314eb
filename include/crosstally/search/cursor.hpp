#pragma once

#include <optional>
#include <string>
#include <vector>

#include "crosstally/base/json.hpp"

namespace crosstally {

// A place between two hits in one node's own order. Every node has its own position, so ties and
// shared ids cannot confuse paging, and a node that fails goes on later from where it was.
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

// Writes the cursors of one page. From one hit to the next only one node moves, so the text of the
// other nodes' positions is kept.
class CursorWriter {
 public:
  // `query` is whatever decides the hits and their order.
  CursorWriter(std::string_view query, std::size_t nodes) : query_(query), before_(nodes) {}

  // Every node needs a position before the first cursor is written.
  void set_before(std::size_t node, const Position& position);
  // The text is safe in a URL.
  std::string write(std::size_t owner, const Position& after) const;

 private:
  std::string_view query_;
  std::vector<std::string> before_;
};

// A cursor's text from its JSON. Anyone can compute the checksum, so reading checks the JSON too.
std::string encode_cursor(std::string_view payload, std::string_view query);

// Nothing for a cursor that is damaged, or was written for another query or number of nodes.
std::optional<Cursor> read_cursor(std::string_view text, std::string_view query, std::size_t nodes);

}  // namespace crosstally
