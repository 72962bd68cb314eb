#include "crosstally/search/node_hits.hpp"

#include "crosstally/base/limits.hpp"

namespace crosstally {

NodeHits::NodeHits(Source& source, ScopePtr scope, HitsSpec spec, Position from, bool backward,
                   std::size_t wanted)
    : source_(&source),
      scope_(std::move(scope)),
      spec_(std::move(spec)),
      from_(std::move(from)),
      backward_(backward),
      wanted_(wanted) {
  const Capabilities& can = source.node().can;
  const Json& mark = backward ? from_.next : from_.previous;
  const bool is_at_edge = backward ? from_.is_end : from_.rank == 0;
  seeks_ = can.seek && (!backward || can.reverse) && (is_at_edge || !mark.is_null());
  if (!backward && !from_.rank) wanted_ = 0;
  if (seeks_) {
    spec_.reverse = backward;
    ask(mark);
  } else if (from_.rank) {
    ask_by_rank(*from_.rank + (backward ? 0 : static_cast<double>(wanted)));
  } else {
    awaits_total_ = backward;
    batches_.push_back(source.ask_count(scope_));
  }
}

// Fetches the wanted rows that precede the rank `end`, by their ranks.
void NodeHits::ask_by_rank(double end) {
  const auto last = static_cast<std::size_t>(std::max(end, 0.0));
  wanted_ = std::min(wanted_, last);
  (source_->node().can.offset ? start_ : to_skip_) = last - wanted_;
  if (to_skip_ > limits::hits_window) {
    source_->fail({reason::unsupported,
                   concat({"The node pages only forward, so it cannot go back beyond hit ",
                           format_count(limits::hits_window), "."})});
  }
  ask({});
}

void NodeHits::ask(Json after) {
  spec_.limit = std::min(to_skip_ + wanted_ - rows_.size(), source_->node().can.page_limit);
  spec_.offset = after.is_null() ? start_ + rows_.size() : 0;
  spec_.after = std::move(after);
  batches_.push_back(spec_.limit == 0
                         ? source_->ask_count(scope_)
                         : source_->ask({.measure = Measure::hits,
                                         .scope = scope_,
                                         .hits = std::make_shared<const HitsSpec>(spec_)}));
}

// Only then does a node wait for a failed shard. If the shard has been down since the first page,
// waiting would mean that the node never gives a hit.
bool NodeHits::is_past_whole_pages() const {
  return !from_.has_skipped && (backward_ ? !from_.is_end : from_.rank > 0);
}

void NodeHits::read_batch() {
  const Question* batch = batches_.back();
  if (batches_read_ == batches_.size() || !batch->answer()) return;
  ++batches_read_;
  is_partial_ |= batch->answer()->caveat.has_value();
  waits_for_shard_ = batch->answer()->partitions.failed > 0 && is_past_whole_pages();
  if (waits_for_shard_) return;
  if (!from_.rank && backward_) from_.rank = static_cast<double>(batch->readable());
  if (awaits_total_) return;

  const Hits* hits = batch->answer()->hits.get();
  const std::size_t found = hits ? hits->rows.size() : 0;
  if (rows_.empty()) rows_.reserve(found);
  for (std::size_t i = 0; i < found && rows_.size() < wanted_; ++i) {
    if (to_skip_ > 0) {
      --to_skip_;
    } else {
      rows_.push_back({batch, i});
    }
  }
  const bool is_counted = !source_->node().can.seek && !batch->answer()->caveat;
  is_ready_ = !hits || rows_.size() == wanted_ ||
              !hits->has_more.value_or(is_counted ? spec_.offset + found < batch->readable()
                                                  : found >= spec_.limit);
}

void NodeHits::refine() {
  read_batch();
  if (is_ready_ || waits_for_shard_ || batches_read_ < batches_.size()) return;
  if (std::exchange(awaits_total_, false)) return ask_by_rank(*from_.rank);
  const Question* batch = batches_.back();
  const Hits& hits = *batch->answer()->hits;
  if (hits.rows.empty()) {
    return source_->fail({reason::invalid_reply, "The node reports more hits, but returns none."});
  }
  Json after = source_->node().can.seek ? hits.mark(hits.rows.size() - 1, spec_) : Json();
  if (after.is_null() && seeks_) {
    // Counting goes on from the position, which a reversed list measures from the end.
    const double rank = from_.rank.value_or(0);
    start_ = static_cast<std::size_t>(
        std::max(backward_ ? static_cast<double>(batch->readable()) - rank : rank, 0.0));
  }
  ask(std::move(after));
}

const NodeHits::Row& NodeHits::row_at(std::size_t row) const {
  return rows_[backward_ && !spec_.reverse ? rows_.size() - 1 - row : row];
}

Place NodeHits::place(std::size_t row) const {
  const Row& at = row_at(row);
  return at.batch->answer()->hits->place(at.index, *at.batch->probe.hits);
}

Json NodeHits::content(std::size_t row) const {
  const Row& at = row_at(row);
  return at.batch->answer()->hits->content(at.index, *at.batch->probe.hits);
}

Json NodeHits::mark(std::size_t row) const {
  if (!source_->node().can.seek || row >= size()) return {};
  const Row& at = row_at(row);
  return at.batch->answer()->hits->mark(at.index, *at.batch->probe.hits);
}

double NodeHits::rank(std::size_t row) const {
  const auto passed = static_cast<double>(row);
  return from_.rank.value_or(0) + (backward_ ? -1 - passed : passed);
}

Position NodeHits::position_after(std::size_t rows) const {
  Position position = from_;
  if (!is_ready_ || !from_.rank) return position;
  const bool has_passed_all = rows == size();
  position.has_skipped |= is_partial_;
  if (backward_) {
    position.rank = has_passed_all ? 0 : rank(rows) + 1;
    position.previous = mark(rows);
    if (rows > 0) position.next = mark(rows - 1);
    position.is_end &= rows == 0;
  } else {
    position.rank = rank(rows);
    if (rows > 0) position.previous = mark(rows - 1);
    position.next = mark(rows);
    position.is_end = has_passed_all;
  }
  return position;
}

}  // namespace crosstally
