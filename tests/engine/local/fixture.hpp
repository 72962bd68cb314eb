#pragma once

#include <catch2/catch_test_macros.hpp>

#include "../support/plan_text.hpp"
#include "crosstally/base/json.hpp"
#include "crosstally/local/answer.hpp"
#include "crosstally/local/importer.hpp"
#include "crosstally/local/plan_run.hpp"

namespace crosstally::local {

// An index without a platform, which takes each stretch between blanks for one word.
struct Fixture {
  explicit Fixture(std::string_view domain = "{}") : catalog(*read_domain(domain)) {}

  // Gives the fault's message, or nothing.
  std::string load(std::string_view format, std::string_view text,
                   std::size_t piece_size = 1 << 20) {
    REQUIRE(!importer.begin_load("{}"));
    REQUIRE(!importer.load().choose_reader(dump(json_object("format", format))));
    for (std::size_t at = 0; at < text.size(); at += piece_size) {
      if (const MaybeProblem fault = importer.load().read(text.substr(at, piece_size), {}))
        return fault->message;
    }
    auto report = importer.finish_load();
    return report ? "" : report.error().message;
  }

  void upsert(std::string_view entity, std::string_view id, std::size_t version, const Json& data) {
    const Json event = {
        {"entity", entity}, {"id", id}, {"version", version}, {"op", "upsert"}, {"data", data}};
    REQUIRE(importer.apply(dump(event)));
  }

  Json ask(Json probe, std::string_view filter = R"({"op":"and"})", std::string_view text = "[]") {
    probe["filter"] = Json::parse(filter);
    probe["text"] = Json::parse(text);
    auto answers = answer_plan(index, testing::plan_text_of(Json::array({probe})));
    REQUIRE(answers);
    return Json::parse(*answers)["answers"][0];
  }

  std::map<std::string, int> terms(std::string_view field) {
    const Json answer = ask({{"measure", "terms"}, {"field", field}});
    std::map<std::string, int> counts;
    for (const Json& bucket : answer["buckets"]) counts[bucket["key"]] = bucket["count"];
    return counts;
  }

  Catalog catalog;
  Index index{catalog, [](std::string_view text) { return std::vector{Word{std::string(text)}}; }};
  Importer importer{catalog, index};
};

}  // namespace crosstally::local
