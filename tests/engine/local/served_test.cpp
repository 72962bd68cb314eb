// What `crosstally serve` shows of a file's counts.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <random>
#include <set>

#include "crosstally/served/node.hpp"
#include "fixture.hpp"

namespace crosstally::served {
namespace {

struct ServedFile {
  ServedFile(const Json& records, const Settings& settings) {
    REQUIRE(file.load("json", dump(records)).empty());
    REQUIRE(!node.emplace(file.index, settings).name_fields(R"({"site":"site","age":"age"})"));
  }

  Json ask(const Json& question) {
    auto answer = node->answer(dump(question));
    REQUIRE(answer);
    return Json::parse(*answer);
  }

  std::map<std::string, Count> buckets(const Json& question) {
    const Json answer = ask(question);
    std::map<std::string, Count> counts;
    for (const Json& bucket : answer["buckets"]) counts[bucket["key"]] = bucket["doc_count"];
    return counts;
  }

  local::Fixture file;
  std::optional<Node> node;
};

// `rows` records that `people` share.
void add_records(Json& records, const std::string& site, std::size_t rows, std::size_t people) {
  for (std::size_t row = 0; row < rows; ++row)
    records.push_back({{"site", site}, {"donor", site + format_count(row % people)}});
}

Json sites() { return {{"measure", "values"}, {"field", "site"}}; }

// Some records, counted directly.
struct Group {
  Count rows = 0;
  std::set<Json> people;  // null for all who have no id

  void add(const Json& record) {
    ++rows;
    people.insert(record["donor"]);
  }

  Count shown(Thresholds thresholds) const {
    if (people.size() < thresholds.below) return 0;
    const Count rest = rows % thresholds.round_to;
    return rows - rest + (2 * rest >= thresholds.round_to ? thresholds.round_to : 0);
  }
};

std::map<std::string, Count> shown_of(const std::map<std::string, Group>& groups,
                                      Thresholds thresholds) {
  std::map<std::string, Count> counts;
  for (const auto& [key, group] : groups) {
    if (group.shown(thresholds) > 0) counts[key] = group.shown(thresholds);
  }
  return counts;
}

}  // namespace

TEST_CASE("a served count is hidden by its people, and rounded by its rows") {
  Json records;
  add_records(records, "four people", 40, 4);
  add_records(records, "five people", 7, 5);
  add_records(records, "eight people", 8, 8);
  ServedFile served(records, {.thresholds = {5, 5}, .person = "donor"});
  CHECK(served.buckets(sites()) ==
        std::map<std::string, Count>{{"five people", 5}, {"eight people", 10}});
}

TEST_CASE("served buckets are ordered by what they show") {
  Json records;
  add_records(records, "b", 12, 12);
  add_records(records, "a", 8, 8);
  ServedFile served(records, {.thresholds = {5, 5}, .person = ""});
  CHECK(served.ask(sites())["buckets"] ==
        Json::parse(R"([{"key":"a","doc_count":10},{"key":"b","doc_count":10}])"));
}

TEST_CASE("served stats do not show one person's extreme value") {
  const auto stats_with = [](int highest) {
    Json records = Json::array({{{"age", highest}}});
    for (int age = 21; age < 60; ++age) records.push_back({{"age", age}});
    Json stats = ServedFile(records, {.thresholds = {5, 5}, .person = ""})
                     .ask({{"measure", "stats"}, {"field", "age"}});
    CHECK((stats["min"] < 21 && stats["max"] > highest));
    return stats;
  };
  CHECK(stats_with(93) == stats_with(94));
}

TEST_CASE("a served node gives neither records nor ids, even without a threshold") {
  Json records;
  add_records(records, "a", 20, 20);
  ServedFile served(records, {.person = "donor"});
  for (const char* question :
       {R"({"measure":"hits"})", R"({"measure":"values","field":"donor"})"}) {
    auto answer = served.node->answer(question);
    REQUIRE(!answer);
    CHECK(answer.error().code == reason::forbidden);
  }
}

TEST_CASE("every served count is the masked direct count") {
  const unsigned seed = GENERATE(range(0U, 12U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const Thresholds thresholds{.below = 2 + random() % 6, .round_to = 1 + random() % 6};
  const std::size_t people = 8 + random() % 60;
  Json records;
  for (std::size_t row = 0; row < 150; ++row) {
    Json& record =
        records[row] = {{"donor", nullptr}, {"age", random() % 60}, {"site", Json::array()}};
    if (random() % 8 > 0) record["donor"] = "d" + format_count(random() % (1 + random() % people));
    for (std::size_t left = random() % 3; left > 0; --left)
      record["site"].push_back("s" + format_count(random() % (1 + random() % 4)));
  }
  ServedFile served(records, {.thresholds = thresholds, .person = "donor"});
  const Count hidden_at_most = Json::parse(served.node->report())["hiddenAtMost"];

  for (std::size_t youngest = 0; youngest < 60; youngest += 7) {
    const Json filter = {{"op", ">="}, {"content", {{"fieldName", "age"}, {"value", youngest}}}};
    REQUIRE(!served.node->select(dump(filter)));
    Group all;
    Group without_site;
    Group under_fifty;
    std::map<std::string, Group> by_site;
    std::map<std::string, Group> by_decade;
    for (const Json& record : records) {
      const std::size_t age = record["age"];
      if (age < youngest) continue;
      all.add(record);
      if (age < 50) under_fifty.add(record);
      by_decade[format_count(age / 10 * 10)].add(record);
      if (record["site"].empty()) without_site.add(record);
      for (const std::string& site : record["site"].get<std::set<std::string>>())
        by_site[site].add(record);
    }
    CHECK(served.ask({{"measure", "total"}})["count"] == all.shown(thresholds));
    CHECK(served.buckets(sites()) == shown_of(by_site, thresholds));
    CHECK(served.ask(sites())["missing"] == without_site.shown(thresholds));
    CHECK(served.buckets({{"measure", "histogram"}, {"field", "age"}, {"interval", 10}}) ==
          shown_of(by_decade, thresholds));
    CHECK(served.ask(Json::parse(
              R"({"measure":"ranges","field":"age","ranges":[{"to":50}]})"))["counts"][0] ==
          under_fifty.shown(thresholds));
    CHECK(served.ask({{"measure", "stats"}, {"field", "age"}})["count"] == all.shown(thresholds));
    for (const auto& [site, group] : by_site) {
      if (group.people.size() < thresholds.below) CHECK(group.rows <= hidden_at_most);
    }
  }
}

}  // namespace crosstally::served
