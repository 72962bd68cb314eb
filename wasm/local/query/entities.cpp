// Counts entities, as the distinct values of an id column.
#include <numeric>

#include "crosstally/local/answer.hpp"

namespace crosstally::local {

std::size_t count_entities(const Column& ids, const Selection& rows) {
  std::vector<std::uint8_t> is_seen(ids.end());
  ids.with_cells([&](auto cells) {
    for (const Row row : rows) is_seen[cells[row]] = 1;
  });
  is_seen[no_value] = 0;
  for (const Code list : ids.lists()) {
    if (std::exchange(is_seen[list], 0) != 0)
      ids.each_value(list, [&](Code id) { is_seen[id] = 1; });
  }
  return std::ranges::count(is_seen, 1);
}

std::vector<std::uint32_t> count_entities_by_value(const Column& ids, const Column& column,
                                                   const Selection& rows) {
  // Sorts the ids by value: first where each value's ids start, then the ids themselves.
  const auto each_pair = [&](auto visit) {
    for (const Row row : rows) {
      const Code cell = ids.at(row);
      column.each_value(column.at(row), [&](Code value) { visit(value, cell); });
    }
  };
  std::vector<std::uint32_t> starts(column.end() + 1);
  each_pair([&](Code value, Code /*cell*/) { ++starts[value + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Code> id_cells(starts.back());
  std::vector<std::uint32_t> next = starts;
  each_pair([&](Code value, Code cell) { id_cells[next[value]++] = cell; });

  std::vector<std::uint32_t> counts(column.end());
  std::vector<Code> last_value(ids.end());
  for (Code value = 1; value < column.end(); ++value) {
    for (std::uint32_t at = starts[value]; at < starts[value + 1]; ++at) {
      ids.each_value(id_cells[at], [&](Code id) {
        counts[value] += std::exchange(last_value[id], value) != value ? 1 : 0;
      });
    }
  }
  return counts;
}

}  // namespace crosstally::local
