#pragma once

#include "crosstally/job/report.hpp"
#include "crosstally/search/hit_merge.hpp"
#include "crosstally/search/lane.hpp"
#include "crosstally/search/request.hpp"

namespace crosstally {

// The hits of a search: a lane for each node that gives records, merged into one page.
class Pager {
 public:
  // `nodes` are those that give records, in the order that breaks ties.
  Pager(const SearchRequest& request, const std::vector<std::size_t>& nodes, const Filter& filter,
        const Config& config);

  // What its cursors are sealed with.
  const std::string& query() const { return query_; }
  // False if the request's cursor is not one of this query's.
  bool resume();

  // Returns a question that counts the node's matches. Null for a node that gives no records.
  const Question* start(Source& source, const ScopePtr& scope);
  void refine(Sources sources);
  // Marks as partial each node whose place in the cursor may lie beyond hits that were never shown.
  void report_skips(Report& report) const;
  // Fills in `hits`, `pageInfo` and `maxScore`.
  void write(Sources sources, Json& body);

 private:
  struct Track {
    std::size_t node = 0;
    Position from;
    std::unique_ptr<Lane> lane;
    std::vector<bool> is_sorted_by;  // for each key of the order
    std::vector<ShownField> fields;
    Source* source = nullptr;  // null while the node's answers do not count
  };

  void attach(Sources sources);
  HitsSpec plan(Source& source, Track& track) const;
  Json key_of(const Track& track, std::size_t row) const;
  Json describe(const Track& track, std::size_t row) const;
  std::string cursor_at(const std::vector<Pick>& picks, std::size_t pick) const;

  const SearchRequest& request_;
  std::string query_;
  std::vector<Track> tracks_;
};

}  // namespace crosstally
