#include <cmath>

#include "crosstally/merge/bucket_table.hpp"
#include "model_network.hpp"

namespace crosstally::testing {
namespace {

enum class Shape : std::uint8_t { skewed, flat, tied };

Records draw_records(Shape shape, std::mt19937& random) {
  Records records(900);
  for (std::size_t i = 0; i < records.size(); ++i) {
    for (auto left = shape == Shape::tied ? 1 : random() % 3; left > 0; --left) {
      const double unit = static_cast<double>(random() % 10'000) / 10'000;
      const std::size_t gene = shape == Shape::skewed
                                   ? static_cast<std::size_t>(std::pow(900, unit))
                               : shape == Shape::flat ? random() % 200
                                                      : i % 150;
      records[i].push_back((gene % 3 == 0 ? "é🧬" : "g") + format_count(gene));
    }
  }
  return records;
}

// Some nodes get more than others, and one may get nothing.
std::vector<Records> split(const Records& records, std::mt19937& random) {
  std::vector<Records> nodes(1 + random() % 4);
  for (const Strings& record : records) {
    nodes[std::min(random() % nodes.size(), random() % nodes.size())].push_back(record);
  }
  return nodes;
}

std::string direct_count(const Records& records, std::size_t top) {
  Ranking ranking = rank_genes(records);
  ranking.resize(std::min(top, ranking.size()));
  if (const auto missing = std::count(records.begin(), records.end(), Strings())) {
    ranking.emplace_back(missing_key, missing);
  }
  Strings parts;
  for (const auto& [key, count] : ranking) parts.push_back(key + ':' + format_count(count));
  return join(parts, " ");
}

Json top_genes(std::size_t top) {
  return json(R"({"aggregations":{"gene":{"top":)" + format_count(top) + "}}}");
}

}  // namespace

TEST_CASE("The bucket table sums and ranks as a sorted map does") {
  std::mt19937 random(3);
  // Long shared prefixes, NULs and high bytes are where sorting by words could go wrong.
  const Strings pieces = {"", "a", "b", std::string(1, '\0'), "12345678", "é", "\uFF5E", "🧬"};
  for (int round = 0; round < 10; ++round) {
    Records records;
    std::vector<BucketList> lists(3);
    for (int i = 0; i < 600; ++i) {
      std::string key;
      for (auto left = random() % 5; left > 0; --left) key += pieces[random() % pieces.size()];
      const Count count = random() % 3;
      lists[random() % 3].add(key, count);
      records.insert(records.end(), count, Strings{key});
    }
    const std::vector<const BucketList*> pointers = {&lists[0], &lists[1], &lists[2]};
    const BucketTable table(pointers, false);
    Ranking ranking;
    for (const auto row : table.ranked()) ranking.emplace_back(table[row].key, table[row].count);
    CHECK((ranking == rank_genes(records)));
  }
}

TEST_CASE("No split of the records and no arrival order changes the answer") {
  std::mt19937 random(4);
  const Records records = draw_records(Shape::skewed, random);
  const Json request = json(R"({"aggregations":{"gene":{"cardinality":true,"byNode":true}}})");
  for (int round = 0; round < 6; ++round) {
    ModelNetwork network(split(records, random));
    const Json result = network.query(request, random);
    const Json& gene = result["aggregations"]["gene"];
    CHECK(result["total"] == records.size());
    CHECK(buckets_text(gene) == direct_count(records, SIZE_MAX));
    CHECK(gene["cardinality"] == rank_genes(records).size());
    CHECK(gene["bucket_count"] == gene["buckets"].size());
    CHECK(network.query(request, random, true)["aggregations"]["gene"] == gene);
  }
}

TEST_CASE("The top values equal the head of the full merge") {
  for (const Shape shape : {Shape::skewed, Shape::flat, Shape::tied}) {
    for (unsigned seed = 0; seed < 10; ++seed) {
      CAPTURE(shape, seed);
      std::mt19937 random(seed);
      const Records records = draw_records(shape, random);
      const std::size_t top = 1 + random() % 12;
      const Json result =
          ModelNetwork(split(records, random)).query(top_genes(top), random, seed % 2 == 0);
      CHECK(buckets_text(result["aggregations"]["gene"]) == direct_count(records, top));
      CHECK(result["aggregations"]["gene"]["exact"] == true);
    }
  }
}

TEST_CASE("Only the heads of skewed lists are fetched") {
  std::mt19937 random(5);
  Records records = draw_records(Shape::skewed, random);
  for (std::size_t i = 0; i < 3'000; ++i) records.push_back({"rare" + format_count(i)});
  ModelNetwork network({records, records});
  network.query(top_genes(3), random);
  CHECK(network.buckets_sent < rank_genes(records).size());
}

TEST_CASE("A value that is in no node's head can be the network's top") {
  std::vector<Records> nodes(2, Records(2, Strings{"z"}));
  for (std::size_t i = 0; i < 6'600; ++i) nodes[i % 2].push_back({format_count(i % 2'200)});
  std::mt19937 random(6);
  CHECK(buckets_text(ModelNetwork(nodes).query(top_genes(1), random)["aggregations"]["gene"]) ==
        "z:4");
}

TEST_CASE("Counts past 2^31 stay exact, and past 2^53 are not called so") {
  const auto merged = [](Count each) {
    TestEngine test(arranger_network(3));
    const Outcome& outcome = test.start("query", by_sex());
    test.serve([&](const Sent&) {
      return sex_reply(each, R"([{"key":"F","doc_count":)" + format_count(each) + "}]");
    });
    return outcome.result;
  };
  const Json large = merged(4'294'967'297);
  CHECK(large["total"] == 12'884'901'891);
  CHECK(buckets_text(large["aggregations"]["sex"]) == "F:12884901891");
  CHECK(large["aggregations"]["sex"]["exact"] == true);
  CHECK(merged(Count{1} << 52)["aggregations"]["sex"]["exact"] == false);
}

TEST_CASE("Nor is a range, a histogram or the missing whose sum alone passes 2^53") {
  const auto is_exact = [](std::string_view options, std::string_view inflated) {
    TestEngine test(json(R"({"host":{"kinds":{"k":{"numbers":true}}},"network":[
        {"displayName":"a","kind":"k","fields":{"n":"long"}},
        {"displayName":"b","kind":"k","fields":{"n":"long"}}]})"));
    const Outcome& outcome =
        test.start("query", json(concat({R"({"aggregations":{"n":)", options, "}}"})));
    test.serve([&](const Sent& sent) {
      Json answers;
      for (const Json& probe : probes_in(sent.body)) {
        Json& answer =
            answers.emplace_back(json(R"({"min":1,"max":1,"sum":1,"buckets":[{"key":1}]})"));
        const Count usual = has(dump(probe), "missing") ? 0 : 1;
        answer["count"] = answer["buckets"][0]["count"] =
            has(dump(probe), inflated) ? Count{1} << 52 : usual;
      }
      return dump(json_object("answers", answers));
    });
    CHECK(outcome.result["complete"] == true);
    return outcome.result["aggregations"]["n"]["exact"] == true;
  };
  CHECK(is_exact(R"({"ranges":[{"from":0}],"histogram":true})", "no probe"));
  CHECK_FALSE(is_exact(R"({"ranges":[{"from":0}]})", "range"));
  CHECK_FALSE(is_exact(R"({"histogram":true})", "histogram"));
  CHECK_FALSE(is_exact(R"({"stats":true})", "missing"));
}

TEST_CASE("A list that Arranger cut at its cap is not exact") {
  std::string buckets = "[";
  for (int i = 0; i < 300'000; ++i) {
    buckets.append(i > 0 ? "," : "").append(R"({"doc_count":1,"key":"k"})");
  }
  TestEngine test(arranger_network(1));
  const Json& result = test.start("query", by_sex()).result;
  test.reply(0, sex_reply(400'000, buckets + ']'));
  CHECK(result["complete"] == true);
  CHECK(result["aggregations"]["sex"]["exact"] == false);
}

TEST_CASE("The mean comes from sums and counts, and an empty node has no minimum") {
  const Strings stats = {R"({"count":1,"min":10,"max":10,"sum":10})",
                         R"({"count":3,"min":20,"max":20,"sum":60})",
                         R"({"count":0,"min":null,"max":null,"sum":0})"};
  TestEngine test(arranger_network(3));
  const Json& result = test.start("query", json(R"({"aggregations":["age"]})")).result;
  test.serve([&](const Sent& sent) {
    return R"({"data":{"file":{"hits":{"total":3},"s1":{"total":0},"aggregations":{"age":{"stats":)" +
           stats[sent.node] + "}}}}}";
  });
  CHECK(result["aggregations"]["age"]["stats"] ==
        json(R"({"count":4,"min":10,"max":20,"sum":70,"avg":17.5})"));
}

}  // namespace crosstally::testing
