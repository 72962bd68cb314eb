#include "crosstally/served/disclosure.hpp"

#include <bit>

#include "crosstally/local/answer.hpp"

namespace crosstally::served {
namespace {

using local::no_value;

template <class Visit>
void each_value_or_none(const Column& column, Code cell, Visit visit) {
  if (cell == no_value) return visit(no_value);
  column.each_value(cell, visit);
}

}  // namespace

Disclosure::Disclosure(Thresholds thresholds, const Column* people, const Selection& all)
    : thresholds_(thresholds), people_(people) {
  std::uint32_t most_rows = 1;
  if (people != nullptr) {
    most_rows = std::max(most_rows, std::ranges::max(count_values(*people, all, false).counts));
  }
  // Rounded up, as the number itself is a fact about one person.
  if (thresholds.below > 1) hidden_at_most_ = (thresholds.below - 1) * std::bit_ceil(most_rows);
  if (most_rows == 1) people_ = nullptr;
}

Count Disclosure::people_in(const Selection& rows) const {
  if (people_ == nullptr) return rows.size();
  const auto lacks_id = [&](Row row) { return people_->at(row) == no_value; };
  return count_entities(*people_, rows) + (std::ranges::any_of(rows, lacks_id) ? 1 : 0);
}

Count Disclosure::show(Count count, Count people) const {
  if (std::min(count, people) < thresholds_.below) return 0;
  const Count step = thresholds_.round_to;
  return (count + step / 2) / step * step;
}

Count Disclosure::show_rows(const Selection& rows) const {
  return show(rows.size(), may_be_too_few(rows.size()) ? people_in(rows) : rows.size());
}

std::vector<Count> Disclosure::show_groups(const Column& column, const Selection& rows,
                                           std::size_t groups,
                                           const std::function<Code(Code)>& group_of) const {
  const local::Tally tally = count_cells(column, rows);
  std::vector<Count> counts(groups);
  std::vector<Code> last_cell(groups);
  counts[0] = tally.counts[no_value];
  for (const Code cell : tally.cells) {
    column.each_value(cell, [&](Code value) {
      const Code group = group_of(value);
      if (std::exchange(last_cell[group], cell) != cell) counts[group] += tally.counts[cell];
    });
  }

  std::vector<Count> people = counts;
  if (std::ranges::any_of(counts, [&](Count count) { return may_be_too_few(count); })) {
    std::vector<std::pair<Code, Code>> members;  // a group, and a person in it
    for (const Row row : rows) {
      each_value_or_none(column, column.at(row), [&](Code value) {
        const Code group = value == no_value ? 0 : group_of(value);
        if (!may_be_too_few(counts[group])) return;
        people[group] = 0;
        each_value_or_none(*people_, people_->at(row),
                           [&](Code person) { members.emplace_back(group, person); });
      });
    }
    std::ranges::sort(members);
    members.erase(std::ranges::unique(members).begin(), members.end());
    for (const auto& [group, person] : members) ++people[group];
  }
  for (std::size_t group = 0; group < groups; ++group) {
    counts[group] = show(counts[group], people[group]);
  }
  return counts;
}

}  // namespace crosstally::served
