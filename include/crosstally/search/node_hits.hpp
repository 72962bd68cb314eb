#pragma once

#include "crosstally/job/source.hpp"
#include "crosstally/plan/hits.hpp"
#include "crosstally/search/cursor.hpp"

namespace crosstally {

// The hits of one node that follow a position, or precede it when paging backward. They are fetched
// in as many batches as it takes. Row 0 is the hit nearest to the position.
class NodeHits {
 public:
  // `spec` gives the order and the fields.
  NodeHits(Source& source, ScopePtr scope, HitsSpec spec, Position from, bool backward,
           std::size_t wanted);

  // Its count is that of all the node's matches.
  const Question* first_question() const { return batches_[0]; }

  // Adds the rows of the last batch, if it has come.
  void read_batch();
  // Does the same, and asks for another batch if rows are still wanted.
  void refine();

  // Whether the node answered from only part of its records.
  bool is_partial() const { return is_partial_; }
  bool is_ready() const { return is_ready_; }
  // Zero until every batch has come. Also zero if a shard fails on a later page: the node's hits
  // then wait until it recovers, so that none is lost.
  std::size_t size() const { return is_ready_ ? rows_.size() : 0; }
  Place place(std::size_t row) const;
  Json content(std::size_t row) const;
  // The hits that precede the row in the node's order.
  double rank(std::size_t row) const;

  // The position once this many rows are passed. Unless the list ends there, a row must follow.
  Position position_after(std::size_t rows) const;

 private:
  struct Row {
    const Question* batch;
    std::size_t index;
  };

  bool is_past_whole_pages() const;
  void ask_by_rank(double end);
  void ask(Json after);
  const Row& row_at(std::size_t row) const;
  Json mark(std::size_t row) const;

  Source* source_;
  ScopePtr scope_;
  HitsSpec spec_;
  Position from_;
  bool backward_;
  std::size_t wanted_;

  std::size_t start_ = 0;    // the rank of the first row fetched, where the node counts to it
  std::size_t to_skip_ = 0;  // on a node that can neither count nor seek to the start
  bool seeks_ = false;
  bool awaits_total_ = false;
  bool is_ready_ = false;
  bool is_partial_ = false;
  bool waits_for_shard_ = false;
  std::vector<const Question*> batches_;
  std::size_t batches_read_ = 0;
  std::vector<Row> rows_;
};

}  // namespace crosstally
