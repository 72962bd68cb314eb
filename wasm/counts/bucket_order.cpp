#include "crosstally/counts/bucket_order.hpp"

#include <tuple>

#include "crosstally/base/sort.hpp"

namespace crosstally {
namespace {

// Text that sorts as a reader expects: case aside, and "T2" before "T10", since each run of digits
// follows its own length.
std::string natural_form(std::string_view key) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::size_t longest_run = 255;
  const std::string folded = fold_case(key);
  std::string form;
  for (std::string_view rest = folded; !rest.empty();) {
    std::string_view run = rest.substr(0, rest.find_first_not_of(digits));
    if (run.empty()) {
      form += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(run.size());
    run.remove_prefix(std::min(run.size(), run.find_first_not_of('0')));
    form.append({'0', static_cast<char>(std::min(run.size(), longest_run))}).append(run);
  }
  return form;
}

}  // namespace

void order_rows(std::vector<BucketTable::Row>& rows, const BucketTable& table, BucketOrder order,
                const DictionaryEntry* entry) {
  if (order == BucketOrder::count) return;
  // The dictionary's values come first, then numbers, then other text.
  using Place =
      std::tuple<std::size_t, bool, double, std::string, std::string_view, BucketTable::Row>;
  std::vector<Place> places;
  places.reserve(rows.size());
  for (const BucketTable::Row row : rows) {
    const std::string_view key = table[row].key;
    const auto listed =
        entry && order == BucketOrder::dictionary ? entry->position_of(key) : std::nullopt;
    const auto number = parse_number(key);
    places.emplace_back(listed.value_or(SIZE_MAX), !number, number.value_or(0), natural_form(key),
                        key, row);
  }
  heap_sort(places);
  std::ranges::transform(places, rows.begin(),
                         [](const Place& place) { return std::get<5>(place); });
}

}  // namespace crosstally
