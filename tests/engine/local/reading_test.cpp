#include <random>

#include "crosstally/base/dates.hpp"
#include "crosstally/local/spelling.hpp"
#include "fixture.hpp"

namespace crosstally::local {

TEST_CASE("numbers are read in either convention, and only with whole groups") {
  for (const char* text :
       {"-1234.5", "-1,234.5", "\u22121 234.50", "(1'234.5)", "$1,234.5-", "-1.2345e3"}) {
    CHECK(read_number(text, '.') == -1234.5);
  }
  for (const char* text : {"1234,5", "1.234,5", "1\u00A0234,5\u00A0\u20AC", "\uFF11234,5"}) {
    CHECK(read_number(text, ',') == 1234.5);
  }
  for (const char* text : {"1,23", "0,123", "1234,567", "1,234 567", "1.2.3", "--1", "(-1)", ".",
                           "$", "1e999", "0x10"}) {
    CHECK(!read_number(text, '.'));
  }
}

TEST_CASE("dates are read as people write them") {
  const auto iso = [](std::string_view text) {
    const auto instant = read_declared_date(text, false);
    return instant ? format_iso(*instant) : "none";
  };
  for (const char* text : {"2024-03-05", "2024/3/5", "3/5/2024", "5.3.2024", "20240305",
                           "5th March 2024", "Tue, Mar 5, 2024", "1709596800000"}) {
    CHECK(iso(text) == "2024-03-05T00:00:00.000Z");
  }
  for (const char* text : {"3/5/2024 1:30 PM", "2024-03-05 13:30:00 UTC", "2024-03-05T14:30+01:00",
                           "Tue, 05 Mar 2024 08:30:00 -0500"}) {
    CHECK(iso(text) == "2024-03-05T13:30:00.000Z");
  }
  for (const char* text : {"3/5/24", "13/13/2024", "30.2.2024", "45356", "1709596800",
                           "3/5/2024 13:30 PM", "3/5/2024 9:00 EST", "March 2024"}) {
    CHECK(iso(text) == "none");
  }
}

TEST_CASE("JSON reads the same wherever it is cut") {
  const std::string_view file = R"([{"a": "}\\", "b": {"c": "\"{"}},
    {"a": ["\u00e9", "}\\"]}, {"a": ]})";
  for (std::size_t size = 1; size <= file.size(); ++size) {
    Fixture fixture;
    CHECK(fixture.load("json", file, size).starts_with("Line 2: The record is not valid JSON"));
    REQUIRE(fixture.load("json", replace_all(file, R"(, {"a": ]})", "]"), size).empty());
    CHECK(fixture.terms("a") == std::map<std::string, int>{{"}\\", 2}, {"é", 1}});
    CHECK(fixture.terms("b.c") == std::map<std::string, int>{{"\"{", 1}});
  }
}

TEST_CASE("damaged files and events are taken whole or not at all") {
  const std::string json =
      R"({"id":1,"k":[2,"x"],"n":"1,5","d":"1 May 2024 9:05","o":{"t":"a b"}})";
  const std::string event =
      R"({"op":"u","source":{"table":"c","file":"b.1","pos":4},"after":{"id":2,"name":"z"}})";
  const std::string sheet = replace_all(
      replace_all("Title/id|n|d|k/1|(1.5)|3.4.2024|2/2||x/Total|4/", "|", {"\0", 1}), "/", "\1");
  std::mt19937 random(2);
  const auto damaged = [&](std::string text) {
    for (auto edits = random() % 3; edits > 0; --edits)
      text[random() % text.size()] = text[random() % text.size()];
    return text;
  };
  Fixture fixture(R"({"references": {"c": {"key": "k", "fields": ["name"]}}})");
  const Json page = Json::parse(R"({"measure":"hits","limit":999,"highlight":true,
    "fields":["n","d","k","c.name"],"sort":[{"field":"d"},{"field":"k"}]})");
  int refused = 0;
  for (int round = 0; round < 450; ++round) {
    const auto state = [&] {
      Json answer = fixture.ask(page);
      answer.erase("partial");  // which a refused event is meant to add
      return std::pair(fixture.catalog.discovery_json(), dump(answer));
    };
    const auto before = state();
    const bool was_taken = round % 3 == 0 ? fixture.load("json", damaged(json)).empty()
                           : round % 3 == 1
                               ? fixture.load("csv", damaged(sheet)).empty()
                               : static_cast<bool>(fixture.importer.apply(damaged(event)));
    if (was_taken) continue;
    ++refused;
    REQUIRE(state() == before);
  }
  CHECK((refused > 100 && refused < 400));
}

}  // namespace crosstally::local
