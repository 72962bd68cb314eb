// A node of an external kind whose records, and whose faults, a test changes between replies.
#pragma once

#include <set>

#include "helpers.hpp"

namespace crosstally::testing {

// Its records have the keywords k0 to k15, and a number n.
class ChangingNode {
 public:
  std::vector<Json> records;
  std::set<std::string> failing_fields;  // a request for one of these gets `fault`
  Incoming fault{.fault = Fault::too_large};
  Count added_to_totals = 0;

  static Json options(std::size_t nodes = 1) {
    Json options =
        json(R"({"host":{"kinds":{"k":{"terms":true,"numbers":true,"hits":true}}},"retries":0})");
    for (std::size_t i = 0; i < nodes; ++i) {
      options["network"].push_back(
          {{"displayName", format_count(i)}, {"kind", "k"}, {"records", true}});
    }
    return options;
  }

  void add(std::size_t count, std::string_view value, int n) {
    Json record = json_object("n", n);
    for (std::size_t i = 0; i < keywords; ++i) record["k" + format_count(i)] = value;
    records.insert(records.end(), count, record);
  }

  void reply(TestEngine& test, const Sent& sent) const {
    if (sent.body.empty()) return test.deliver(sent.ticket, {.reply = {200, fields()}});
    Json answers = Json::array();
    for (const Json& probe : probes_in(sent.body)) {
      if (failing_fields.contains(probe.value("field", "total"))) {
        return test.deliver(sent.ticket, fault);
      }
      answers.push_back(answer(probe));
    }
    test.deliver(sent.ticket, {.reply = {200, dump(json_object("answers", answers))}});
  }

  void reply_once(TestEngine& test) const { reply(test, test.request_to(0)); }

  // Answers until nothing is pending, and says how many requests that took.
  std::size_t serve(TestEngine& test, std::mt19937* shuffle = nullptr) const {
    std::size_t requests = 0;
    for (const auto& pending = test.host.pending; !pending.empty(); ++requests) {
      reply(test, Sent(pending[shuffle ? (*shuffle)() % pending.size() : 0]));
    }
    return requests;
  }

 private:
  static constexpr std::size_t keywords = 16;

  static std::string fields() {
    Json types = json_object("n", "long");
    for (std::size_t i = 0; i < keywords; ++i) types["k" + format_count(i)] = "keyword";
    return dump(json_object("fields", types));
  }

  static bool matches(const Json& record, const Json& filter) {
    if (filter["op"] == "missing") return false;
    if (filter["op"] == "terms") {
      return is_among(record[filter["field"].get<std::string>()], filter["values"]);
    }
    if (filter["op"] == "range") {
      const double n = record["n"];
      return n >= filter.value("gte", -HUGE_VAL) && n > filter.value("gt", -HUGE_VAL) &&
             n <= filter.value("lte", HUGE_VAL) && n < filter.value("lt", HUGE_VAL);
    }
    if (filter["op"] == "not") {
      return std::ranges::none_of(filter["children"],
                                  [&](const Json& child) { return matches(record, child); });
    }
    REQUIRE(filter["op"] == "and");
    return std::ranges::all_of(filter["children"],
                               [&](const Json& child) { return matches(record, child); });
  }

  Json answer(const Json& probe) const {
    std::vector<Json> found = records;
    std::erase_if(found, [&](const Json& record) { return !matches(record, probe["filter"]); });
    Json answer = {{"count", found.size()}, {"missing", 0}, {"buckets", Json::array()}};
    if (probe["measure"] == "count" && !found.empty()) {
      answer["count"] = found.size() + added_to_totals;
    }
    if (probe["measure"] == "hits") {
      answer["hits"] = Json::array();
      const std::size_t offset = probe["offset"];
      const std::size_t end = std::min(found.size(), offset + probe["limit"].get<std::size_t>());
      for (std::size_t i = offset; i < end; ++i) {
        answer["hits"].push_back({{"id", format_count(1'000 + i)}, {"sort", Json::array()}});
      }
    }
    if (!probe.contains("field")) return answer;

    std::map<Json, Count> counts;
    int sum = 0;
    for (const Json& record : found) {
      const int n = record["n"];
      const int interval = probe.value("interval", 0);
      ++counts[interval > 0 ? Json(n - n % interval) : record[probe["field"].get<std::string>()]];
      sum += n;
    }
    for (const auto& [key, count] : counts) {
      answer["buckets"].push_back({{"key", key}, {"count", count}});
    }
    if (probe["measure"] == "stats" && !counts.empty()) {
      answer.update(
          {{"min", counts.begin()->first}, {"max", counts.rbegin()->first}, {"sum", sum}});
    }
    return answer;
  }
};

}  // namespace crosstally::testing
