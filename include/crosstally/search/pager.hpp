#pragma once

#include "crosstally/job/report.hpp"
#include "crosstally/search/hit_merge.hpp"
#include "crosstally/search/node_hits.hpp"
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
  struct PagedNode {
    std::size_t node = 0;
    Position from;
    std::unique_ptr<NodeHits> hits;
    std::vector<bool> is_sorted_by;  // for each key of the order
    std::vector<ShownField> fields;
    Source* source = nullptr;  // null while the node's answers do not count
  };

  void attach(Sources sources);
  HitsSpec plan(Source& source, PagedNode& paged) const;
  Json key_of(const PagedNode& paged, std::size_t row) const;
  Json describe(const PagedNode& paged, std::size_t row) const;
  Json sort_values(const PagedNode& paged, Json key, const Json& score) const;
  Position position_after(const PagedNode& paged, std::size_t rows) const;
  Strings cursors_of(std::span<const MergedRow> merged, std::size_t begin) const;

  const SearchRequest& request_;
  std::string query_;
  std::vector<PagedNode> nodes_;
};

}  // namespace crosstally
