#pragma once

#include "crosstally/job/job.hpp"
#include "crosstally/reply/document.hpp"

// `searchFts`: Couchbase's own request in, and its reply out.
namespace crosstally {

enum class FtsKey : std::uint8_t { score, id, field };

struct FtsRequest {
  Filter query;
  Json sent;    // the rest of what each node gets
  Json facets;  // as the caller wrote them
  std::size_t size = 0;
  std::size_t from = 0;
  double timeout_ms = 0;  // 0 if none is given

  std::vector<FtsKey> keys;  // with an id added if need be
  std::vector<bool> descending;
  std::size_t own_keys = 0;  // the caller's

  std::string_view cursor_name;  // `search_after`, `search_before` or empty
  std::string cursor_node;       // the node of the cursor's hit, where others share its place

  bool is_backward() const { return cursor_name == "search_before"; }
};

FtsRequest read_fts_request(const Input& request);

// `replies` holds each node's result for the facet that `asked` describes.
Json merge_fts_facet(const Json& asked, const std::vector<Value>& replies);

JobPtr create_fts_job(const Input& request, const Config& config);

}  // namespace crosstally
