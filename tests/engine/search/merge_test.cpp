#include <catch2/catch_test_macros.hpp>
#include <random>

#include "crosstally/kinds/hit_reading.hpp"
#include "crosstally/search/cursor.hpp"
#include "crosstally/search/hit_merge.hpp"

namespace crosstally {

TEST_CASE("merging sorted lists equals sorting them together, either way") {
  constexpr int no_value = 9;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const bool is_reversed = seed % 2 == 1;
    // A value, descending with none last, then the list: (order, list) pairs sort as hits must.
    std::vector<std::vector<int>> orders(1 + random() % 5);
    std::vector<std::pair<int, std::size_t>> expected;
    SortedLists lists{.descending = {true}, .is_reversed = is_reversed};
    for (std::vector<int>& list : orders) {
      list.resize(random() % 8);
      for (int& order : list) {
        order = static_cast<int>(6 + random() % 4);
        expected.emplace_back(order, lists.sizes.size());
      }
      std::ranges::sort(list);
      if (is_reversed) std::ranges::reverse(list);
      lists.sizes.push_back(list.size());
    }
    lists.key_of = [&](std::size_t list, std::size_t row) {
      const int order = orders[list][row];
      return Json::array({order == no_value ? Json() : Json(-order)});
    };
    std::ranges::sort(expected);
    if (is_reversed) std::ranges::reverse(expected);
    expected.resize(std::min<std::size_t>(expected.size(), 12));

    std::vector<std::pair<int, std::size_t>> merged;
    for (const MergedRow& taken : merge_hits(lists, 12)) {
      merged.emplace_back(orders[taken.list][taken.row], taken.list);
    }
    REQUIRE(merged == expected);
  }
}

TEST_CASE("a cursor reads back exactly, and only whole and for its own query") {
  const Json mark = Json::array({INT64_MAX, 0.1, std::string("\0🧬", 5), nullptr});
  CursorWriter writer("query", 2);
  writer.set_before(0, {.rank = 3, .previous = mark});
  writer.set_before(1, {.rank = {}, .is_end = true});
  const std::string text = writer.write(1, {.rank = 7, .has_skipped = true});
  const auto read = read_cursor(text, "query", 2);
  REQUIRE(read);
  CHECK(read->owner == 1);
  CHECK((read->before[0].rank == 3 && read->before[0].previous == mark));
  CHECK((!read->before[1].rank && read->before[1].is_end));
  CHECK((read->after.rank == 7 && read->after.has_skipped));

  CHECK_FALSE(read_cursor(text, "another", 2));
  CHECK_FALSE(read_cursor(text, "query", 3));
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    std::string changed = text;
    changed[i] = text[i] == 'A' ? 'B' : 'A';
    CHECK_FALSE(read_cursor(changed, "query", 2));
    CHECK_FALSE(read_cursor(text.substr(0, i), "query", 2));
  }
}

TEST_CASE("a highlight is unescaped once, and measured in UTF-16") {
  CHECK(read_highlight("🌲&amp;lt;<mark>é&lt;</mark><mark>open", "<mark>", "</mark>", true) ==
        Json::parse(R"({"text":"🌲&lt;é<open","ranges":[[6,8],[8,12]]})"));
}

}  // namespace crosstally
