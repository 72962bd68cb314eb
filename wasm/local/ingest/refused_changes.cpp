#include "crosstally/local/refused_changes.hpp"

#include "crosstally/base/json.hpp"
#include "crosstally/base/text.hpp"
#include "crosstally/local/limits.hpp"

namespace crosstally::local {
namespace {

constexpr std::size_t longest_name = 512;
constexpr std::size_t longest_cause = 500;

bool is_replaced_by(const RefusedChange& change, const Stamp& stamp) {
  auto order = compare_changes(stamp, change.stamp);
  if (!order) return false;
  const bool is_same_change =
      !change.needs_later_change && stamp.origin.row_after == change.stamp.origin.row_after;
  return std::is_gt(*order) || (std::is_eq(*order) && is_same_change);
}

bool is_repeat(const RefusedChange& one, const RefusedChange& other) {
  return one.entity == other.entity && one.cause == other.cause &&
         one.stamp.version == other.stamp.version && one.stamp.step == other.stamp.step;
}

}  // namespace

void RefusedChanges::add(RefusedChange change) {
  change.entity = shorten(change.entity, longest_name);
  change.cause = shorten(change.cause, longest_cause);
  if (change.row.id.empty() || change.row.id.size() > longest_name) {
    change.row = {};
    change.stamp = {};
  }
  const auto [first, end] = changes_.equal_range(change.row);
  if (std::any_of(first, end, [&](const auto& held) { return is_repeat(held.second, change); })) {
    return;
  }
  if (!change.row.id.empty()) {
    // Whatever makes up for this change also makes up for the row's earlier ones.
    repair(change.row, change.stamp);
  }
  if (changes_.size() >= most::refused_changes) {
    const std::string_view cause = "More changes were refused than can be listed.";
    const auto is_overflow = [&](const auto& held) { return held.second.cause == cause; };
    if (std::ranges::any_of(changes_, is_overflow)) return;
    change = {.cause = std::string(cause)};
  }
  restore(change);
}

void RefusedChanges::repair(const RowName& row, const Stamp& held) {
  auto [at, end] = changes_.equal_range(row);
  while (at != end) at = is_replaced_by(at->second, held) ? changes_.erase(at) : std::next(at);
}

std::string RefusedChanges::summary() const {
  // A cause may quote a record's values, which a node without `records` must not give away.
  return concat({"The index is out of date: it refused ",
                 changes_.size() == 1 ? "a change" : "some changes",
                 ". Its refusedChanges() gives each cause and its cure."});
}

std::string RefusedChanges::report() const {
  Json list = Json::array();
  for (const auto& [row, change] : changes_) {
    Json& entry = list.emplace_back(json_object("message", change.cause));
    if (!change.entity.empty()) entry["entity"] = change.entity;
    if (!row.id.empty()) entry["id"] = row.id;
  }
  return dump(list);
}

}  // namespace crosstally::local
