// Which of two changes to one row is the later. Their positions in the log decide, except where a
// position is known to mislead.
#include "crosstally/local/stamp.hpp"

namespace crosstally::local {
namespace {

using Order = std::strong_ordering;

Problem cannot_order(std::string_view why) { return {unordered, std::string(why)}; }

Problem shared_position(Log log) {
  if (log == Log::binlog) {
    return cannot_order(
        "Two changes to the row share a position in the binlog, so the later cannot be told. Turn "
        "binlog_transaction_compression off, then change the row again or snapshot it.");
  }
  return cannot_order(
      "Two different changes to the row have the same position or time, so the later cannot be "
      "told. Change the row again, or snapshot it.");
}

Problem changed_server() {
  return cannot_order(
      "The change and the one that the row holds come from different binlogs, as after a failover, "
      "so the later cannot be told. Build the index anew from a snapshot. With gtid_mode=ON, most "
      "failovers need no such step.");
}

bool are_different(std::uint64_t one, std::uint64_t other) {
  return one != 0 && other != 0 && one != other;
}

bool contradict(Order one, Order other) {
  return std::is_neq(one) && std::is_neq(other) && one != other;
}

Order by_position(const Stamp& one, const Stamp& other) {
  return std::tie(one.version, one.step) <=> std::tie(other.version, other.step);
}

// A transaction can write before a snapshot and commit after it. Its changes then have the lower
// position, yet the snapshot lacks them. To take a change for the later by mistake does no lasting
// harm, since all changes after it are streamed too.
bool follows_snapshot(const Stamp& change, const Stamp& snapshot) {
  const Origin& origin = change.origin;
  if (std::is_gteq(by_position(change, snapshot))) return true;
  if (origin.log == Log::oracle && origin.commit != 0) return origin.commit >= snapshot.version;
  const bool may_have_been_open = (origin.log == Log::postgresql || origin.log == Log::oracle) &&
                                  origin.commit == 0 &&
                                  snapshot.origin.capture == Capture::snapshot;
  if (may_have_been_open) return origin.time >= snapshot.origin.time;
  return snapshot.origin.time != 0 && origin.time > snapshot.origin.time;
}

// A snapshot's time is when it read the table, which may be long after it began. So a change with
// an earlier time can still follow it: the first that PostgreSQL streams, or one in a later binlog
// file. The same shows when a snapshot is taken after a restart or a failover.
bool may_be_either_side(const Stamp& change, const Stamp& snapshot) {
  const Origin& origin = change.origin;
  if (origin.is_snapshot() || !snapshot.origin.is_snapshot() || origin.log != snapshot.origin.log ||
      origin.time >= snapshot.origin.time) {
    return false;
  }
  if (origin.log == Log::binlog) return snapshot.version != 0 && change.version > snapshot.version;
  return origin.capture == Capture::first_change && snapshot.origin.capture == Capture::snapshot &&
         std::is_lt(by_position(change, snapshot));
}

Result<Order> compare_with_snapshot(const Stamp& incoming, const Stamp& held) {
  const bool is_held_snapshot = held.origin.is_snapshot();
  const Stamp& change = is_held_snapshot ? incoming : held;
  const Stamp& snapshot = is_held_snapshot ? held : incoming;
  if (may_be_either_side(change, snapshot)) {
    return cannot_order(
        "The snapshot may have been taken before or after the change that the row holds, as after "
        "a restart or a failover. Build the index anew from a snapshot.");
  }
  return follows_snapshot(change, snapshot) == is_held_snapshot ? Order::greater : Order::less;
}

// The statements of a compressed transaction share a position, and each numbers its rows from 0.
// The numbers are believed if the rows' values lead from the one change to the other, and not back.
Result<Order> compare_within_log_event(const Stamp& incoming, const Stamp& held) {
  const Order order = by_position(incoming, held);
  const Origin& earlier = (std::is_gt(order) ? held : incoming).origin;
  const Origin& later = (std::is_gt(order) ? incoming : held).origin;
  if (order == Order::equal || later.row_before == 0) return order;
  if (later.row_before == earlier.row_after && earlier.row_before != later.row_after) return order;
  return shared_position(Log::binlog);
}

// Each server numbers its own binlog. So a position in another file, or from another server, needs
// the support of the GTIDs or the clock.
Result<Order> compare_in_binlog(const Stamp& incoming, const Stamp& held) {
  const Origin& one = incoming.origin;
  const Origin& other = held.origin;
  const Order position = by_position(incoming, held);
  const Order time = one.time <=> other.time;
  const bool is_same_file = incoming.version == held.version;

  if (one.gtid_source == other.gtid_source && are_different(one.commit, other.commit)) {
    const Order gtid = one.commit <=> other.commit;
    if (gtid == position || gtid == time) return gtid;
    // A group of primaries hands out GTIDs in blocks, and so out of order.
    if (time == position) return position;
    if (!is_same_file) return gtid;
    return changed_server();
  }
  if (one.server != other.server || are_different(one.gtid_source, other.gtid_source)) {
    if (time == position && time != Order::equal) return position;
    return changed_server();
  }
  if (!is_same_file && contradict(position, time)) return changed_server();
  if (is_same_file && incoming.step >> binlog_row_bits == held.step >> binlog_row_bits) {
    return compare_within_log_event(incoming, held);
  }
  return position;
}

// Within one tick an update follows an insert, but may come before or after a delete.
Order compare_by_clock(const Stamp& incoming, const Stamp& held) {
  const bool is_same_tick = incoming.version == held.version && incoming.step / 2 == held.step / 2;
  return is_same_tick && (incoming.deleted || held.deleted) ? Order::equal
                                                            : by_position(incoming, held);
}

// Format 1 kept only the position. On PostgreSQL and Oracle, a step of 0 marks a snapshot's row.
Result<Order> compare_with_unrecorded(Stamp incoming, Stamp held) {
  const bool is_held_unrecorded = held.origin.log == Log::unrecorded;
  Stamp& unrecorded = is_held_unrecorded ? held : incoming;
  const Origin& other = (is_held_unrecorded ? incoming : held).origin;
  if (unrecorded.step != 0 || other.is_snapshot() ||
      (other.log != Log::postgresql && other.log != Log::oracle)) {
    return by_position(incoming, held);
  }
  unrecorded.origin.capture = Capture::snapshot;
  return compare_with_snapshot(incoming, held);
}

bool is_logged_change(const Origin& origin) {
  return origin.log != Log::versions && origin.log != Log::unrecorded && !origin.is_snapshot();
}

}  // namespace

Result<Order> compare_changes(const Stamp& incoming, const Stamp& held) {
  if (!incoming.is_event || !held.is_event) return incoming.is_event <=> held.is_event;
  const Origin& one = incoming.origin;
  const Origin& other = held.origin;
  if (one.log == Log::unrecorded || other.log == Log::unrecorded) {
    return compare_with_unrecorded(incoming, held);
  }
  if (are_different(one.table, other.table)) {
    return cannot_order(
        "A table of the same name in another schema, database or connector has a row with this id. "
        "Choose one table with an entity such as \"public.invoice\", and give each its own index.");
  }
  if (one.log != other.log) {
    return cannot_order(
        "The row's versions have so far come from another kind of source, so the later cannot be "
        "told. Feed each entity from one source, and build the index anew to change it.");
  }
  if (one.is_snapshot() != other.is_snapshot()) return compare_with_snapshot(incoming, held);
  if (one.log == Log::binlog) return compare_in_binlog(incoming, held);
  return one.log == Log::clock ? compare_by_clock(incoming, held) : by_position(incoming, held);
}

Result<bool> supersedes(const Stamp& incoming, const Stamp& held) {
  if (!held.is_event) return true;
  const Order content =
      std::tie(incoming.deleted, incoming.digest) <=> std::tie(held.deleted, held.digest);
  auto order = compare_changes(incoming, held);
  if (!order) {
    // Equal rows of two tables are still two records.
    if (are_different(incoming.origin.table, held.origin.table)) return order.error();
    // A stream delivers a snapshot's row before the changes that follow it.
    if (may_be_either_side(incoming, held)) return true;
    if (content == Order::equal) return false;
    return order.error();
  }
  if (*order != Order::equal) return std::is_gt(*order);
  if (content != Order::equal && is_logged_change(incoming.origin) &&
      is_logged_change(held.origin)) {
    return shared_position(incoming.origin.log);
  }
  // At one version a delete wins, and then the digest, so that the order of arrival never shows.
  return std::is_gt(content);
}

}  // namespace crosstally::local
