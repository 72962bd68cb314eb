// A Couchbase Full Text Search index: its address, its discovery, its counts and its errors.
#include <cmath>

#include "crosstally/kinds/couchbase/protocol.hpp"
#include "crosstally/kinds/registry.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally {
namespace couchbase {
namespace {

constexpr BucketShape facet_terms{.list = "terms", .key = "term", .count = "count"};
// The service gives up after 10 s unless it is told otherwise. This is its own limit on a reply.
constexpr double longest_wait_ms = 60'000;

MaybeFailure refusal_of(const Reply& reply, Value body) {
  if (reply.is_success() && body["status"].text() != "fail") return {};
  if (reply.is_success() || reply.status == 400) return rejection(error_detail(body));
  // Bad credentials give 403 too, but without a list of permissions.
  const bool is_unknown_user = reply.status == 403 && !body["permissions"];
  Failure failure = http_failure(reply, error_detail(body));
  if (is_unknown_user) {
    failure.code = reason::unauthorized;
    failure.message = "The node does not accept the credentials (HTTP 403).";
  }
  return failure;
}

bool read_facet(Document& document, Value facet, const Field& field, Answer& answer) {
  const auto total = document.take_count(facet["total"]);
  const auto missing = document.take_count(facet["missing"]);
  const auto other = facet["other"].count();
  auto terms = facet["terms"] ? document.take_buckets(facet["terms"]) : BucketList();
  if (!total || !missing || !other || !terms) return false;
  answer.count = *missing;
  Count listed = 0;
  for (const Bucket term : *terms) {
    listed += term.count;
    if (field.type == FieldType::boolean)
      answer.buckets.add(term.key == "T" ? "true" : "false", term.count);
  }
  if (field.type != FieldType::boolean) answer.buckets = std::move(*terms);
  // The partitions cut their own lists, so only what is unaccounted for bounds a term.
  answer.undercount = std::max(*other, *total - std::min(*total, listed));
  if (answer.undercount > 0) answer.unlisted_at_most = answer.undercount;
  return true;
}

class Couchbase final : public NodeKind {
 public:
  Couchbase(const Input& node, std::string index_url)
      : index_url_(std::move(index_url)),
        timeout_ms_(std::ceil(node["timeoutMs"].positive_or(longest_wait_ms))) {
    for (const auto& [name, type] : node["fields"].members()) declared_.declare(name, type.text());
  }

  Capabilities capabilities() const override {
    return {.terms = true,
            .loose_terms = true,
            .record_ids = true,
            .checks_declared = true,
            .text = true,
            .hits = true,
            .scores = true,
            .seek = true,
            .reverse = true};
  }

  std::string source() const override { return index_url_; }

  Call discover(int /*route*/) const override { return {.url = index_url_}; }

  Decoded<Schema> read_schema(int /*route*/, const Reply& reply) const override {
    auto document = read_json(reply);
    if (!document) return document.error();
    if (auto failure = refusal_of(reply, document->root())) return *failure;
    const Value definition = document->root()["indexDef"];
    if (!definition.is_object()) return wrong_shape("indexDef, so check the node's URL");
    return read_mapping(definition["params"]["mapping"], declared_);
  }

  // A query has one scope, and any number of facets.
  Result<std::vector<Call>> encode(std::span<const Probe> probes,
                                   const Schema& schema) const override {
    std::vector<Call> calls;
    for (const std::size_t i : separate_hits(probes, calls)) {
      const auto same = std::find_if(calls.begin(), calls.end(), [&](const Call& call) {
        const Probe& first = probes[call.probes[0]];
        return !first.hits && first.scope->fingerprint == probes[i].scope->fingerprint;
      });
      (same == calls.end() ? calls.emplace_back() : *same).probes.push_back(i);
    }
    for (Call& call : calls) {
      const Probe& first = probes[call.probes[0]];
      auto query = write_query(first.scope->filter, schema);
      if (!query) return query.error();
      Json body = json_object("query", std::move(*query));
      body["size"] = 0;
      body["ctl"]["timeout"] = json_number(timeout_ms_);
      if (!first.hits) {
        body["score"] = "none";
      } else if (auto problem = write_hits(*first.hits, first.scope->filter, body)) {
        return *problem;
      }
      for (std::size_t i = 0; i < call.probes.size(); ++i) {
        const Probe& probe = probes[call.probes[i]];
        if (probe.measure != Measure::terms) continue;
        Json& facet = body["facets"][format_count(i)];
        facet["field"] = values_name(*schema.find(canonical_name(probe.field)));
        facet["size"] = probe.limit > 0 ? probe.limit : all_terms;
      }
      call.url = append_path(index_url_, "query");
      call.body = dump(body);
    }
    return calls;
  }

  Decoded<std::vector<Answer>> decode(std::span<const Probe> probes, const Schema& schema,
                                      const Reply& reply) const override {
    if (probes[0].hits) return read_hits(*probes[0].hits, reply);
    auto document = read_json(reply, facet_terms);
    if (!document) return document.error();
    std::vector<Answer> answers(probes.size());
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (auto failure = read_summary(reply, document->root(), answers[i])) return *failure;
      if (probes[i].measure != Measure::terms || answers[i].count == 0) continue;
      const Field& field = *schema.find(canonical_name(probes[i].field));
      if (!read_facet(*document, document->root()["facets"][format_count(i)], field, answers[i])) {
        return wrong_shape(concat({"the facet of ", quote(field.name)}));
      }
    }
    for (Answer& answer : answers) answer.masking.add(document->masking());
    return answers;
  }

 private:
  std::string index_url_;
  double timeout_ms_;
  Schema declared_;
};

}  // namespace

MaybeFailure read_summary(const Reply& reply, Value body, Answer& answer) {
  if (auto failure = refusal_of(reply, body)) return failure;
  const Value status = body["status"];
  const Value shown = body["total_hits"];
  const auto total = answer.masking.note_mask(shown.text()) ? 0 : shown.count();
  if (!total || !status.is_object()) return wrong_shape("status or total_hits");
  answer.count = *total;

  Partitions& parts = answer.partitions;
  const Value error = status["errors"].first();
  parts.total = status["total"].count().value_or(1);
  parts.failed = std::max<Count>(status["failed"].count().value_or(0), error ? 1 : 0);
  const Count answered = std::min(parts.total, status["successful"].count().value_or(parts.total));
  parts.failed = std::max(parts.failed, parts.total - answered);
  if (parts.failed == 0) return {};
  const std::string_view detail = error.is_string() ? error.text() : error_detail(error);
  if (parts.failed >= parts.total) return rejection(detail);
  answer.caveat = lost_partitions(parts, detail);
  return {};
}

}  // namespace couchbase

std::unique_ptr<NodeKind> create_couchbase(const Input& node, const std::string& url) {
  std::string path = "api/";
  if (node["bucket"] || node["scope"]) {
    path += concat(
        {"bucket/", path_segment(node["bucket"]), "/scope/", path_segment(node["scope"]), "/"});
  }
  path += concat({"index/", path_segment(node["index"])});
  return std::make_unique<couchbase::Couchbase>(node, append_path(url, path));
}

}  // namespace crosstally
