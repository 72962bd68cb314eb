// A host that does nothing but record what the engine asks of it.
#pragma once

#include <deque>
#include <map>

#include "crosstally/job/job.hpp"
#include "crosstally/live/host.hpp"

namespace crosstally::testing {

// Stands in for the platform's parser, for absolute URLs only.
inline std::optional<Url> parse_test_url(const std::string& text) {
  const auto scheme_end = text.find("://");
  if (scheme_end == std::string::npos) return {};
  const std::string origin = text.substr(0, text.find('/', scheme_end + 3));
  const std::string authority = origin.substr(scheme_end + 3);
  return Url{text, origin, authority.substr(0, authority.find(':')), has(authority, "@")};
}

struct Sent {
  Ticket ticket = 0;
  Channel channel = Channel::fetch;
  std::size_t node = 0;
  std::string url;
  std::string body;
  Headers secrets;
  bool cookies = false;
};

struct HeadersWanted {
  RunId run = 0;
  std::size_t node = 0;
  bool refresh = false;
};

struct Outcome {
  std::vector<Json> snapshots;
  Json result;  // null until the run resolves
  MaybeProblem error;

  bool is_settled() const { return !result.is_null() || error; }
};

// Puts each aggregation's buckets in the place of its `packed`, as web/engine/unpack.ts does.
inline void restore_buckets(Json& holder, const PackedBuckets& all, const Strings& node_ids) {
  if (!holder.contains("aggregations")) return;
  for (Json& aggregation : holder["aggregations"]) {
    if (!aggregation.contains("packed")) continue;
    Json packed = aggregation["packed"];
    aggregation.erase("packed");
    std::string_view text = all.text();
    Count units = 0;
    const auto take_text_until = [&](Count end) {
      const std::string_view start = text;
      while (units < end) {
        const std::size_t length = character_length(text);
        text.remove_prefix(length);
        units += length == 4 ? 2 : 1;
      }
      return start.substr(0, start.size() - text.size());
    };
    take_text_until(packed["firstCharacter"]);
    auto number = all.numbers().begin() + packed["firstNumber"].get<std::ptrdiff_t>();
    const auto next = [&] { return static_cast<Count>(*number++); };
    Json& buckets = aggregation["buckets"] = Json::array();
    for (std::size_t i = 0; i < aggregation["bucket_count"]; ++i) {
      Json& bucket = buckets.emplace_back(json_object("key", take_text_until(next())));
      bucket["doc_count"] = next();
      for (Count shares = packed["byNode"] ? next() : 0; shares > 0; --shares) {
        const std::string& id = node_ids[next()];
        bucket["byNode"][id] = next();
      }
      for (const Json& more : {packed["inEvery"], packed["inEach"][i]}) {
        if (more.is_object()) bucket.update(more);
      }
      restore_buckets(bucket, all, node_ids);
    }
  }
}

// A report as JavaScript sees it.
inline Json unpack(const Report& report, const Strings& node_ids) {
  Json body = report.body;
  for (const NodeStatus& status : report.nodes) body["nodes"].push_back(to_json(status));
  restore_buckets(body, report.packed, node_ids);
  return body;
}

class FakeHost final : public Host {
 public:
  Strings node_ids;
  std::vector<Sent> log;     // every request so far
  std::deque<Sent> pending;  // those neither answered nor aborted, oldest first
  std::size_t aborted = 0;
  std::deque<HeadersWanted> headers_wanted;
  double timer = never;
  std::map<RunId, Outcome> outcomes;

  void ask_headers(RunId run, std::size_t node, bool refresh) override {
    headers_wanted.push_back({run, node, refresh});
  }

  void send(Ticket ticket, const Outgoing& request) override {
    log.push_back({ticket, request.channel, request.node, std::string(request.url),
                   std::string(request.body), request.secrets ? *request.secrets : Headers(),
                   request.cookies});
    pending.push_back(log.back());
  }

  void abort(Ticket ticket) override { aborted += forget(ticket); }
  void wake_at(double time) override { timer = time; }
  void reject(RunId run, const Problem& problem) override { outcomes[run].error = problem; }

  void publish(RunId run, const Report& report, bool is_final) override {
    Outcome& outcome = outcomes[run];
    (is_final ? outcome.result : outcome.snapshots.emplace_back()) = unpack(report, node_ids);
  }

  std::size_t forget(Ticket ticket) {
    return std::erase_if(pending, [&](const Sent& sent) { return sent.ticket == ticket; });
  }
};

}  // namespace crosstally::testing
