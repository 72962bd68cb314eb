#include <cmath>
#include <random>

#include "fixture.hpp"

namespace crosstally::local {
namespace {

std::string is_kind(std::size_t kind) {
  return dump({{"op", "terms"}, {"field", "kind"}, {"values", {"k" + format_count(kind)}}});
}

Json probe_of(std::string_view measure, std::string_view field, std::string_view filter) {
  return {{"measure", measure}, {"field", field}, {"filter", Json::parse(filter)}};
}

bool always() { return true; }

}  // namespace

TEST_CASE("the values around a percentile are those of a sorted list") {
  std::mt19937 random(1);
  for (const std::size_t spread : {1, 3, 50, 100'000}) {
    Fixture fixture;
    std::vector<double> sorted;
    Json records = Json::array();
    for (std::size_t row = 0; row < 1 + spread % 301; ++row) {
      Json& values = records[row]["n"];
      for (std::size_t left = 1 + random() % 2; left > 0; --left)
        values.push_back(sorted.emplace_back(static_cast<double>(random() % spread) / 8 - 2));
    }
    REQUIRE(fixture.load("json", dump(records)).empty());
    std::ranges::sort(sorted);

    const std::vector<double> percents = {99.9, 0, 25, 50, 50, 100};
    std::map<std::size_t, double> expected;
    for (const double percent : percents) {
      const double position = static_cast<double>(sorted.size() - 1) * percent / 100;
      for (const double near : {std::floor(position), std::ceil(position)})
        expected[static_cast<std::size_t>(near) + 1] = sorted[static_cast<std::size_t>(near)];
    }
    Json buckets = Json::array();
    for (const auto& [place, value] : expected)
      buckets.push_back({{"key", value}, {"count", place}});
    CHECK(
        fixture.ask({{"measure", "stats"}, {"field", "n"}, {"percentiles", percents}})["buckets"] ==
        buckets);
  }
}

TEST_CASE("counts stay right as a column gains, keeps and loses its sets of rows") {
  std::mt19937 random(2);
  Fixture fixture;
  std::map<std::size_t, std::pair<std::size_t, std::string>> rows;
  for (std::size_t version = 1; version <= 400; ++version) {
    const std::size_t id = random() % 150;
    // The colours become too many for sets near the end.
    const auto& [kind, colour] =
        rows[id] = {random() % 3, "c" + format_count(random() % (1 + version / 18))};
    fixture.upsert("local", format_count(id), version,
                   {{"kind", "k" + format_count(kind)}, {"colour", colour}});
    for (std::size_t ask = 0; version % 10 == 0 && ask < 6; ++ask) {
      std::map<std::string, int> expected;
      for (const auto& [each, row] : rows) {
        if (row.first == ask % 3) ++expected[row.second];
      }
      std::map<std::string, int> counts;
      const Json answer =
          fixture.ask({{"measure", "terms"}, {"field", "colour"}}, is_kind(ask % 3));
      for (const Json& bucket : answer["buckets"]) counts[bucket["key"]] = bucket["count"];
      REQUIRE(counts == expected);
    }
  }
}

TEST_CASE("a plan that is answered in turns is of one moment") {
  Fixture fixture;
  fixture.upsert("local", "a", 1, {{"kind", "k0"}, {"n", 1}});
  const std::string plan =
      testing::plan_text_of({probe_of("stats", "n", is_kind(0)), probe_of("terms", "n", is_kind(0)),
                             probe_of("stats", "n", is_kind(1))});
  RecentAnswers recent;
  PlanRun run(fixture.index, plan, recent);
  REQUIRE(run.resume(always)->empty());
  REQUIRE(run.resume(always)->empty());

  SECTION("without a change") {}
  SECTION("with a change, after which it no longer pauses") {
    fixture.upsert("local", "a", 2, {{"kind", "k1"}, {"n", 2}});
  }
  CHECK(*run.resume(always) == *answer_plan(fixture.index, plan));
}

TEST_CASE("an earlier plan's answer serves only the same question of the same records") {
  Fixture fixture;
  fixture.upsert("local", "a", 1, {{"kind", "k0"}, {"n", 1}, {"m", 7}});
  fixture.upsert("local", "b", 1, {{"kind", "k1"}, {"n", 5}});
  RecentAnswers recent;
  const auto check = [&](const Json& probe) {
    const std::string plan = testing::plan_text_of(Json::array({probe}));
    CHECK(*PlanRun(fixture.index, plan, recent).resume(always) ==
          *answer_plan(fixture.index, plan));
  };
  Json probe = probe_of("stats", "n", is_kind(0));
  check(probe);
  check(probe);
  for (const char* change :
       {R"({"field":"m"})", R"({"percentiles":[50]})",
        R"({"field":"n","measure":"histogram","interval":1})", R"({"interval":2})",
        R"({"filter":{"op":"and"}})", R"({"text":[{"match":"word","text":"k1"}]})",
        R"({"text":[{"match":"word","text":"k1","fields":["other"]}]})", R"({"text":[]})"}) {
    probe.update(Json::parse(change));
    check(probe);
  }
  fixture.upsert("local", "a", 2, {{"n", 9}});
  check(probe);
}

TEST_CASE("a first search indexes the words in turns") {
  Json records = Json::array();
  for (std::size_t row = 0; row < 2'000; ++row)
    records[row]["note"] = "sample " + format_count(row);
  Fixture fixture;
  REQUIRE(fixture.load("json", dump(records)).empty());
  const std::string plan = testing::plan_text_of(Json::parse(
      R"([{"measure":"count","filter":{"op":"and"},"text":[{"match":"prefix","text":"199"}]}])"));
  RecentAnswers recent;
  PlanRun run(fixture.index, plan, recent);
  std::string answers;
  std::size_t turns = 0;
  for (; answers.empty(); ++turns) answers = *run.resume(always);
  CHECK(turns > 2);
  CHECK(answers == R"({"answers":[{"count":11}]})");
}

}  // namespace crosstally::local
