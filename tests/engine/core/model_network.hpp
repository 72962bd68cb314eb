// Nodes of an external kind that count records in memory. A record is its list of genes.
#pragma once

#include <set>

#include "helpers.hpp"

namespace crosstally::testing {

using Records = std::vector<Strings>;
using Ranking = std::vector<std::pair<std::string, Count>>;

inline Ranking rank_genes(const Records& records) {
  std::map<std::string, Count> counts;
  for (const Strings& record : records) {
    for (const std::string& gene : std::set(record.begin(), record.end())) ++counts[gene];
  }
  Ranking ranking(counts.begin(), counts.end());
  std::stable_sort(ranking.begin(), ranking.end(),
                   [](const auto& left, const auto& right) { return left.second > right.second; });
  return ranking;
}

class ModelNetwork {
 public:
  std::size_t buckets_sent = 0;

  explicit ModelNetwork(std::vector<Records> nodes) : nodes_(std::move(nodes)) {}

  // With `progressive`, the clock moves between replies, so rounds start without the slow nodes.
  Json query(const Json& request, std::mt19937& random, bool progressive = false) {
    Json options = json(R"({"host":{"kinds":{"model":{"terms":true}}}})");
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      options["network"].push_back({{"displayName", format_count(i)}, {"kind", "model"}});
      // This makes the first head short. The kind's own bounds do not depend on it.
      if (i % 2 == 1) options["network"].back()["singleValued"] = {"gene"};
    }
    TestEngine test(options);
    const Outcome& outcome = test.start("query", request, json_object("updates", progressive));
    while (!test.host.pending.empty()) {
      const Sent sent = test.host.pending[random() % test.host.pending.size()];
      const std::string body = respond(sent);
      test.deliver(sent.ticket, {.reply = {200, body}});
      test.wait(progressive ? static_cast<double>(random() % 400) : 0);
    }
    REQUIRE(outcome.result.contains("total"));
    return outcome.result;
  }

 private:
  // The only filters sent here are everything and a look-up of some genes.
  static Records select(const Records& records, const Json& filter) {
    if (filter["op"] == "and" && filter["children"].empty()) return records;
    REQUIRE(filter["op"] == "terms");
    const std::set<std::string> wanted = filter["values"];
    Records selected = records;
    std::erase_if(selected, [&](const Strings& genes) {
      return std::none_of(genes.begin(), genes.end(), [&](auto& g) { return wanted.contains(g); });
    });
    return selected;
  }

  Json answer(const Records& records, const Json& probe) {
    if (probe["measure"] == "count") return json_object("count", records.size());
    Json terms = json_object("missing", std::count(records.begin(), records.end(), Strings()));
    Ranking ranking = rank_genes(records);
    if (const std::size_t limit = probe.value("limit", ranking.size()); limit < ranking.size()) {
      terms["unlistedAtMost"] = ranking[limit - 1].second;
      ranking.resize(limit);
    }
    buckets_sent += ranking.size();
    Json& buckets = terms["buckets"] = Json::array();
    for (const auto& [key, count] : ranking) {
      buckets.emplace_back(json_object("key", key))["count"] = count;
    }
    return terms;
  }

  std::string respond(const Sent& sent) {
    if (sent.body.empty()) return R"({"fields":{"gene":"keyword"}})";
    Json answers = Json::array();
    for (const Json& probe : probes_in(sent.body)) {
      answers.push_back(answer(select(nodes_[sent.node], probe["filter"]), probe));
    }
    return dump(json_object("answers", answers));
  }

  std::vector<Records> nodes_;
};

}  // namespace crosstally::testing
