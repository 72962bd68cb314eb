// What is asked ahead saves a round trip, and changes no result.
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <set>

#include "helpers.hpp"

namespace crosstally::testing {
namespace {

// One node of an external kind. A record has lists of values under `site`, `n` and `seen`.
class ListsNode {
 public:
  std::vector<Json> records;
  bool refuses_grids = false;
  double widest_histogram = 0;  // in buckets, the empty ones included

  explicit ListsNode(const Json& network = Json::object(), const Json& node = Json::object()) {
    options_ = json(
        R"({"host":{"kinds":{"k":{"terms":true,"numbers":true}}},"retries":0,"cache":{"maxAgeMs":60000},
                        "network":{"remoteNodes":[{"displayName":"a","kind":"k"}]}})");
    options_["network"].update(network);
    node_of(options_, 0).update(node);
    test_ = std::make_shared<TestEngine>(options_);
  }

  void add(std::string_view site, std::string_view field, Json values) {
    Json& record = records.emplace_back(json(R"({"n":[],"seen":[]})"));
    record["site"] = Json::array({site});
    record[field] = std::move(values);
  }

  // The round trips after discovery. The result must be that of a new federation, which has no
  // dictionary either, and so asks nothing ahead.
  std::size_t trips(const Json& request, const Json& caller = Json::object()) {
    const auto [trips, result] = run(*test_, request, caller);
    Json plain = options_;
    plain["network"].erase("dictionary");
    TestEngine fresh(plain);
    const Json expected = run(fresh, request, caller).second;
    CHECK(result["complete"] == true);
    CHECK(result["aggregations"] == expected["aggregations"]);
    for (const Json& aggregation : result["aggregations"]) CHECK(aggregation["exact"] == true);
    return trips;
  }

  const std::vector<Sent>& log() const { return test_->host.log; }
  // Lets the cache's answers expire, and not the node's fields.
  void wait() { test_->wait(61'000); }

 private:
  std::pair<std::size_t, Json> run(TestEngine& test, const Json& request, const Json& caller) {
    const Outcome& outcome = test.start("query", request, caller);
    std::size_t trips = 0;
    while (!test.host.pending.empty()) {
      const std::deque<Sent> wave = test.host.pending;
      if (!wave[0].body.empty()) ++trips;
      for (const Sent& sent : wave) reply(test, sent);
    }
    REQUIRE(outcome.result.contains("total"));
    return {trips, outcome.result};
  }

  void reply(TestEngine& test, const Sent& sent) {
    std::string body = R"({"fields":{"site":"keyword","n":"double","seen":"date"}})";
    if (!sent.body.empty()) {
      Json answers = Json::array();
      for (const Json& probe : probes_in(sent.body)) {
        if (refuses_grids && probe["measure"] == "histogram" && has(dump(probe), "range")) {
          return test.deliver(sent.ticket, {.fault = Fault::too_large});
        }
        answers.push_back(answer(probe));
      }
      body = dump(json_object("answers", answers));
    }
    test.deliver(sent.ticket, {.reply = {200, body}});
  }

  static bool meets(const Json& value, const Json& leaf) {
    if (leaf["op"] == "terms") return is_among(value, leaf["values"]);
    const double number = value;
    return number > leaf.value("gt", -HUGE_VAL) && number >= leaf.value("gte", -HUGE_VAL) &&
           number < leaf.value("lt", HUGE_VAL) && number <= leaf.value("lte", HUGE_VAL);
  }

  static bool matches(const Json& record, const Json& filter) {
    if (filter.contains("children")) {
      const auto holds = [&](const Json& child) { return matches(record, child); };
      if (filter["op"] == "and") return std::ranges::all_of(filter["children"], holds);
      return std::ranges::any_of(filter["children"], holds) == (filter["op"] == "or");
    }
    const Json& values = record[filter["field"].get<std::string>()];
    if (filter["op"] == "missing") return values.empty();
    return std::ranges::any_of(values, [&](const Json& value) { return meets(value, filter); });
  }

  Json answer(const Json& probe) {
    std::vector<Json> lists;
    for (const Json& record : records) {
      if (matches(record, probe["filter"])) lists.push_back(record[probe.value("field", "site")]);
    }
    if (probe["measure"] == "count") return json_object("count", lists.size());
    if (probe["measure"] == "stats") return stats_of(lists);
    const double interval = probe.value("interval", 0.0);
    std::map<Json, Count> counts;
    for (const Json& list : lists) {
      std::set<Json> keys;
      for (const Json& value : list) {
        keys.insert(interval > 0 ? Json(std::floor(value.get<double>() / interval) * interval)
                                 : value);
      }
      for (const Json& key : keys) ++counts[key];
    }
    if (interval > 0 && !counts.empty()) {
      const double span =
          counts.rbegin()->first.get<double>() - counts.begin()->first.get<double>();
      widest_histogram = std::max(widest_histogram, span / interval);
    }
    Json answer = json_object("buckets", Json::array());
    for (const auto& [key, count] : counts)
      answer["buckets"].push_back({{"key", key}, {"count", count}});
    return answer;
  }

  static Json stats_of(const std::vector<Json>& lists) {
    Stats all;
    for (const Json& list : lists) {
      for (const double value : list) all += Stats{1, value, value, value};
    }
    return {{"count", all.count}, {"min", all.min}, {"max", all.max}, {"sum", all.sum}};
  }

  Json options_;
  std::shared_ptr<TestEngine> test_;
};

Json view(std::string_view aggregations, std::string_view site = "") {
  Json request = json_object("aggregations", json(aggregations));
  if (!site.empty()) {
    request["filters"] = {{"op", "in"}, {"content", {{"fieldName", "site"}, {"value", {site}}}}};
  }
  return request;
}

constexpr std::string_view of_n = R"({"n":{"histogram":true}})";

// From 0 to 99. The site "young" has a fifth of that range, and so a finer interval.
void add_ages(ListsNode& node) {
  for (int age = 0; age < 100; ++age) {
    node.add(age < 20 ? "young" : age % 2 == 0 ? "even" : "odd", "n", Json::array({age}));
  }
  node.add("odd", "n", Json::array());
}

}  // namespace

TEST_CASE("A click's histogram takes one round, and going back takes none") {
  ListsNode node;
  add_ages(node);
  const std::string_view asked = GENERATE(of_n, R"({"n":{"histogram":{"interval":10}}})");
  CHECK(node.trips(view(asked)) == 2);
  for (const char* site : {"even", "young", "odd"}) CHECK(node.trips(view(asked, site)) == 1);
  for (const char* site : {"young", "even", ""}) CHECK(node.trips(view(asked, site)) == 0);
}

TEST_CASE("With a dictionary's range, the first histogram takes one round") {
  ListsNode node(
      json(R"({"dictionary":{"site":{"type":"keyword"},"n":{"type":"number","range":[0,120]}}})"));
  add_ages(node);
  CHECK(node.trips(view(of_n)) == 1);
  CHECK(node.trips(view(of_n, "young")) == 1);
  CHECK(node.trips(view(of_n)) == 0);
}

TEST_CASE("A click's histogram of dates takes one round") {
  ListsNode node;
  // Days, a few months, many months, a few years and many years.
  const int days = GENERATE(40, 300, 1'200, 3'000, 9'000);
  for (int i = 0; i <= 40; ++i) {
    const int day = 15'000 + i * days / 40;
    node.add(i % 2 == 0 ? "even" : "odd", "seen", Json::array({day * day_ms}));
  }
  const std::string_view asked = R"({"seen":{"histogram":true}})";
  CHECK(node.trips(view(asked)) == 2);
  for (const char* site : {"even", "odd"}) CHECK(node.trips(view(asked, site)) == 1);
  CHECK(node.trips(view(asked, "even")) == 0);
}

TEST_CASE("A value far beyond the remembered range widens no grid, and is counted") {
  ListsNode node;
  add_ages(node);
  node.trips(view(of_n));
  node.add("odd", "n", GENERATE(Json::array({1e12}), Json::array({5, 1e12})));
  CHECK(node.trips(view(of_n, "odd")) == 2);
  CHECK(node.widest_histogram <= 1'000);
}

TEST_CASE("A record with two values in one bucket counts once") {
  ListsNode node;
  add_ages(node);
  node.trips(view(of_n));
  node.add("odd", "n", Json::array({41, 42}));
  node.add("even", "n", Json::array({41, 42}));
  CHECK(node.trips(view(of_n, "odd")) == 2);
  // The usual interval is now asked for, in place of a fine grid.
  CHECK(node.trips(view(of_n, "even")) == 1);
}

TEST_CASE("A grid that fails is not the node's failure, and is not asked for again") {
  ListsNode node;
  add_ages(node);
  node.refuses_grids = true;
  node.trips(view(of_n));
  node.trips(view(of_n, "odd"));
  CHECK(node.trips(view(of_n, "even")) == 2);
}

TEST_CASE("Another user's requests show nothing of the last one's ranges") {
  ListsNode node;
  add_ages(node);
  node.trips(view(of_n), json_object("identity", "first"));
  const std::size_t sent = node.log().size();
  CHECK(node.trips(view(of_n, "odd"), json_object("identity", "second")) == 2);
  for (const Sent& request : std::span(node.log()).subspan(sent))
    CHECK(!has(request.body, "range"));
}

TEST_CASE("Whatever was remembered, a histogram is that of a new federation") {
  std::mt19937 random(GENERATE(1U, 2U, 3U, 4U, 5U, 6U));
  const Strings sites = {"a", "b", "c", ""};
  ListsNode node;
  for (int step = 0; step < 4; ++step) {
    const double scale = std::ldexp(1, static_cast<int>(random() % 14) - 6);
    const bool has_lists = random() % 4 == 0;
    for (int i = 0; i < 12; ++i) {
      Json values = Json::array();
      for (std::size_t left = has_lists ? random() % 3 : 1; left > 0; --left) {
        values.push_back((static_cast<double>(random() % 90) - 30) * scale);
      }
      node.add(sites[random() % 3], "n", values);
    }
    node.wait();
    for (int click = 0; click < 3; ++click) CHECK(node.trips(view(of_n, sites[random() % 4])) <= 2);
  }
  CHECK(node.widest_histogram <= 1'002);
}

TEST_CASE("The last view's leading values prove a click's top in one round") {
  Json options = arranger_network(1);
  node_of(options, 0)["singleValued"] = {"sex"};
  TestEngine test(options);
  // The head is cut, so its counts may be short. A look-up gives one more.
  const auto requests = [&](int age, const std::string& winner) {
    Json head = Json::array({{{"key", winner}, {"doc_count", 900}}});
    for (int i = 1; i < 110; ++i)
      head.push_back({{"key", "v" + format_count(i)}, {"doc_count", 1}});
    Json found = json_object("hits", json_object("total", 2'000));
    found["aggregations"]["sex"]["buckets"] = head;
    found["s2"]["sex"]["buckets"] = Json::array({{{"key", winner}, {"doc_count", 901}}});

    Json request = json(R"({"aggregations":{"sex":{"top":1}}})");
    request["filters"] = {{"op", "gte"}, {"content", {{"fieldName", "age"}, {"value", age}}}};
    const std::size_t before = test.host.log.size();
    const Outcome& outcome = test.start("query", request);
    test.serve([&](const Sent&) { return dump(json_object("data", json_object("file", found))); });
    CHECK(outcome.result["aggregations"]["sex"]["exact"] == true);
    CHECK(buckets_text(outcome.result["aggregations"]["sex"]) == winner + ":901");
    return test.host.log.size() - before;
  };
  CHECK(requests(1, "a") == 2);
  CHECK(requests(2, "a") == 1);
  // A value that has newly come to lead is looked up in a second round.
  CHECK(requests(3, "b") == 2);
  CHECK(requests(4, "b") == 1);
  CHECK(requests(2, "a") == 0);
  CHECK(requests(1, "a") == 0);
}

}  // namespace crosstally::testing
