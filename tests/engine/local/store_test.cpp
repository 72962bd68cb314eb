#include <random>

#include "fixture.hpp"

namespace crosstally::local {

TEST_CASE("a dictionary numbers texts as a map does, in order or not") {
  std::mt19937 random(1);
  Dictionary dictionary;
  std::map<std::string, Code> expected;
  for (std::size_t i = 0; i < 20'000; ++i) {
    const std::string text = i < 500
                                 ? format_count(i * 3)
                                 : std::string(random() % 20, '\0') + format_count(random() % 900);
    const auto known = expected.find(text);
    REQUIRE(dictionary.find(text) == (known == expected.end() ? no_value : known->second));
    const Code code = expected.try_emplace(text, expected.size() + 1).first->second;
    REQUIRE(dictionary.intern(text) == code);
    REQUIRE((dictionary[code] == text && dictionary.find(text) == code));
  }
}

TEST_CASE("a column keeps its cells as they widen, and no number passes for a list") {
  Column column;
  const auto number_at = [](Row row) {
    return std::bit_cast<double>(0x4000'0000'0000'00FFULL + (row << 8));
  };
  for (Row row = 0; row < 70'000; ++row) column.set(2 * row, column.add_number(number_at(row)));
  bool is_intact = true;
  for (Row row = 0; row < 70'000; ++row) {
    const Code cell = column.at(2 * row);
    is_intact &= !column.is_list(cell) && column.number(cell) == number_at(row);
    is_intact &= column.at(2 * row + 1) == no_value;
  }
  CHECK(is_intact);
  CHECK(column.add_number(-0.0) == column.add_number(0));
}

TEST_CASE("renaming a company rewrites its records and no others") {
  Fixture fixture(R"({"references": {"company": {"key": "companyId", "fields": ["name"]}}})");
  std::string lines;
  for (int id = 0; id < 1000; ++id) lines += dump({{"id", id}, {"companyId", id % 100}});
  REQUIRE(fixture.load("json", lines).empty());
  fixture.upsert("local", "7", 1, {{"companyId", 8}});

  fixture.upsert("company", "7", 2, {{"name", "Acme"}});
  CHECK(fixture.index.enrichments() == 9);
  fixture.upsert("company", "7", 1, {{"name", "Outdated"}});
  fixture.upsert("company", "unused", 1, {{"name", "Nobody's"}});
  CHECK(fixture.index.enrichments() == 9);
  CHECK(fixture.terms("company.name") == std::map<std::string, int>{{"Acme", 9}});
}

TEST_CASE("endless updates to one record do not fill memory") {
  Fixture fixture;
  const auto note = [](std::size_t version) {
    return std::string(500, 'x') + format_count(version);
  };
  for (std::size_t version = 1; version <= 1000; ++version) {
    fixture.upsert("local", "1", version, {{"note", Json::array({note(version)})}});
  }
  CHECK(fixture.index.bytes() < 50'000);
  CHECK(fixture.terms("note") == std::map<std::string, int>{{note(1000), 1}});
}

TEST_CASE("one typo is one character added, dropped, changed or swapped") {
  for (const char* near : {"café", "cafe", "caf", "cafés", "acfé", "caéf", "afé"}) {
    CHECK((is_within_one_typo("café", near) && is_within_one_typo(near, "café")));
  }
  for (const char* far : {"", "ca", "cofe", "éafc", "caféss", "acéf"}) {
    CHECK(!(is_within_one_typo("café", far) || is_within_one_typo(far, "café")));
  }
}

TEST_CASE("a record with a list counts once in a bucket, and each value in statistics") {
  Fixture fixture;
  REQUIRE(fixture.load("json", R"([{"n": [1, 1, 2]}, {"n": 12}, {}])").empty());
  CHECK(fixture.terms("n") == std::map<std::string, int>{{"1", 1}, {"2", 1}, {"12", 1}});
  CHECK(dump(fixture.ask({{"measure", "stats"}, {"field", "n"}})) ==
        R"({"count":4,"max":12,"min":1,"sum":16})");
  Json bins = fixture.ask({{"measure", "histogram"}, {"field", "n"}, {"interval", 10}})["buckets"];
  std::sort(bins.begin(), bins.end());
  CHECK(dump(bins) == R"([{"count":1,"key":0},{"count":1,"key":10}])");
}

}  // namespace crosstally::local
