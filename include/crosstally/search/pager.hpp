#pragma once

#include "crosstally/job/report.hpp"
#include "crosstally/search/hit_merge.hpp"
#include "crosstally/search/node_hits.hpp"
#include "crosstally/search/order_parts.hpp"
#include "crosstally/search/request.hpp"

namespace crosstally {

// The hits of a search: those of each node that gives records, merged into one page.
class Pager {
 public:
  // `nodes` are those that give records, in the order that breaks ties.
  Pager(const SearchRequest& request, const std::vector<std::size_t>& nodes, const Filter& filter,
        const Config& config);

  // What decides the hits and their order. A cursor opens only for the same query.
  const std::string& query() const { return query_; }
  // Moves each node to its position in the request's cursor. False if that is another query's.
  bool resume();

  // Returns a question that counts the node's matches. Null for a node that gives no records.
  const Question* start(Source& source, const ScopePtr& scope);
  void refine(Sources sources);
  // Marks as partial each node whose place in the cursor may lie beyond hits that were never shown.
  void report_skips(Report& report) const;
  // Adds `hits`, `pageInfo` and `maxScore` to a body that has `totalCount`.
  void write(Sources sources, Json& body);

 private:
  // The hits of a node, or of one part of it when the order is by mapped values.
  struct PagedPart {
    std::size_t node = 0;
    OrderPart part;
    ScopePtr scope;                  // of the whole node
    const Question* size = nullptr;  // of the part, where it is fetched only when needed
    Position from;
    std::unique_ptr<NodeHits> hits;
    std::vector<bool> is_sorted_by;  // for each key of the order, as is the next
    std::vector<NodeField> order_fields;
    std::vector<ShownField> fields;
    std::vector<NodeField> node_fields;  // one for each of those
    Source* source = nullptr;            // null while the node's answers do not count
  };

  std::size_t wanted() const;
  std::span<PagedPart> parts_of(const Source& source);
  void fetch(Source& source, PagedPart& paged) const;
  void fetch_needed_parts(Source& source);
  void attach(Sources sources);
  HitsSpec plan(Source& source, PagedPart& paged) const;
  Json key_of(const PagedPart& paged, std::size_t row) const;
  Json describe(const PagedPart& paged, std::size_t row) const;
  Json sort_values(const PagedPart& paged, Json key, const Json& score) const;
  Position position_after(const PagedPart& paged, std::size_t rows) const;
  Strings cursors_of(std::span<const MergedRow> merged, std::size_t begin) const;

  const SearchRequest& request_;
  std::string query_;
  std::vector<PagedPart> parts_;
};

}  // namespace crosstally
