#pragma once

#include "crosstally/config/config.hpp"
#include "crosstally/filter/sqon.hpp"
#include "crosstally/job/source.hpp"

namespace crosstally {

struct OrderKey {
  std::string field;  // canonical, `_score` or `_id`
  bool descending = false;
};

struct ShownField {
  std::string field;  // canonical
  std::string spelling;
};

// What `search` adds to a request for counts.
struct SearchRequest {
  std::vector<Filter> text;  // a text leaf for each part, on no field in particular
  std::vector<OrderKey> order;
  bool fuses_ranks = false;     // the order starts with relevance, compared by rank
  std::vector<double> weights;  // by node

  bool backward = false;
  std::size_t count = 0;
  std::size_t offset = 0;
  std::string cursor;
  bool cursors = false;  // every hit gets its own

  std::optional<std::vector<ShownField>> fields;
  bool paths = false;
  bool highlight = false;
  std::vector<ShownField> highlighted;  // empty for all
};

SearchRequest read_search_request(const Input& request, const Config& config, Mentions& mentions);

// Words, "phrases", prefixes* and fuzzy~ words.
std::vector<Filter> read_text(const Input& text);

// Confines every scope of the source to the records that match, or fails the node.
void require_text(const std::vector<Filter>& text, Source& source);

}  // namespace crosstally
