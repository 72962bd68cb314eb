// An OpenSearch or Elasticsearch cluster: its address, its discovery and its errors.
#include "crosstally/filter/sqon.hpp"
#include "crosstally/kinds/opensearch/counts.hpp"
#include "crosstally/kinds/opensearch/discovery.hpp"
#include "crosstally/kinds/opensearch/entities.hpp"
#include "crosstally/kinds/opensearch/protocol.hpp"
#include "crosstally/kinds/registry.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally {
namespace opensearch {
namespace {

// The server takes a pattern that fits nothing for an empty index.
Failure no_index() {
  return Problem{reason::rejected,
                 "The node has no open index of that name that this user may read: check its index "
                 "setting."};
}

Problem out_of_date() {
  return {reason::partial,
          "The index is out of date: its writer refused a change. The writer's refusedChanges() "
          "gives each cause and its cure."};
}

// Discovery reads the indices' definitions, or if the user may not, their fields' mappings.
constexpr int by_definitions = 0;

std::string with_query(std::string_view url, std::string_view query) {
  return concat({url, has(url, "?") ? "&" : "?", query});
}

class OpenSearch final : public NodeKind {
 public:
  OpenSearch(const Input& node, const std::string& url)
      : url_(url),
        index_(node["index"].text()),
        index_url_(append_path(url, path_segment(node["index"]))),
        id_field_(node["idField"].text_or("_id")) {
    for (const auto& [name, type] : node["fields"].members()) {
      declared_.push_back(canonical_name(name));
    }
    sort_unique(declared_);
    Mentions mentions;
    fixed_filter_ = read_sqon(node["filter"], mentions);
  }

  Capabilities capabilities() const override {
    return {.terms = true,
            .numeric_terms = true,
            .numbers = true,
            .calendar = true,
            .entities = true,
            .entity_terms = true,
            .loose_terms = true,
            .other_than = true,
            .record_ids = true,
            .checks_declared = true,
            .text = true,
            .hits = true,
            .nested_hits = true,
            .scores = true,
            .seek = true,
            .reverse = true};
  }

  std::string source() const override { return index_url_; }

  Call discover(int /*route*/) const override {
    const std::string url = append_path(index_url_, "_field_caps");
    return {.url = with_query(url, "fields=*&include_unmapped=true")};
  }

  std::string detail_url(int route) const override {
    return route == by_definitions ? with_query(index_url_, "filter_path=" + definitions_filter())
                                   : with_query(append_path(index_url_, "_mapping/field/*"),
                                                "filter_path=" + field_mappings_filter());
  }

  Decoded<Schema> read_schema(int /*route*/, const Reply& reply) const override {
    auto document = read_json(reply);
    if (!document) return document.error();
    if (auto failure = failure_of(reply, document->root())) return *failure;
    const Value fields = document->root()["fields"];
    if (!fields.is_object())
      return wrong_shape("the fields of _field_caps, so check the node's URL");
    const Value indices = document->root()["indices"];
    if (indices.is_array() && !indices.first()) return no_index();
    // Elasticsearch answers for the other indices, and the lost ones' fields would seem absent.
    if (document->root()["failures"].first()) {
      return Failure({reason::http, "The node could not list the fields of all its indices."},
                     Remedy::retry);
    }
    return read_field_caps(document->root(), index_);
  }

  MaybeFailure read_detail(int route, const Reply& reply, Schema& schema) const override {
    auto document = read_json(reply);
    if (!reply.is_success()) {
      // A busy node must not pass for one that keeps its mappings to itself.
      Failure failure = http_failure(reply, "");
      if (failure.remedy == Remedy::retry || reply.status == 500) return failure;
      if (route == by_definitions) return Failure(std::move(failure), Remedy::next_route);
    } else if (!document) {
      return std::move(document.error());
    } else if (route == by_definitions) {
      read_definitions(document->root(), index_, schema);
    } else {
      read_field_mappings(document->root(), schema);
    }
    join_twins(schema);
    if (auto problem = heed_fixed_filter(fixed_filter_, schema)) return Failure(*problem);
    std::erase_if(schema.fields(), [&](const auto& entry) {
      return !declared_.empty() && !std::ranges::binary_search(declared_, entry.first);
    });
    return {};
  }

  std::vector<Holding> holdings(const Schema& schema) const override {
    std::vector<Holding> held;
    for (const IndexNotes& index : schema.notes().read<SchemaNotes>().indices) {
      // The uuid is the same by whichever address the cluster is reached.
      const std::string store = index.uuid.empty() ? append_path(url_, index.name)
                                                   : concat({index.name, " (", index.uuid, ")"});
      if (index.subsets.empty()) held.push_back({store});
      for (const std::string& subset : index.subsets) held.push_back({store, subset});
    }
    return held;
  }

  Result<std::vector<Call>> encode(std::span<const Probe> probes,
                                   const Schema& schema) const override {
    std::vector<Call> calls;
    std::vector<std::size_t> of_records;
    std::vector<std::size_t> of_entities;
    for (const std::size_t i : separate_hits(probes, calls)) {
      (probes[i].entity_id.empty() ? of_records : of_entities).push_back(i);
    }
    for (Call& call : calls) {
      auto body = write_hits(probes[call.probes[0]], schema, id_field_);
      if (!body) return body.error();
      call.body = std::move(*body);
    }
    if (auto problem = write_counts(probes, of_records, schema, calls)) return *problem;
    if (auto problem = write_entity_counts(probes, of_entities, schema, calls)) return *problem;
    const std::string url = append_path(index_url_, "_search");
    for (Call& call : calls) {
      call.url = probes[call.probes[0]].entity_id.empty() ? url : with_query(url, without_ids);
    }
    return calls;
  }

  Result<std::vector<Call>> encode_guess(std::span<const Probe> probes,
                                         const Schema& schema) const override {
    return encode(probes, schema);
  }

  Decoded<std::vector<Answer>> decode(std::span<const Probe> probes, const Schema& schema,
                                      const Reply& reply) const override {
    auto answers = !probes[0].entity_id.empty() ? read_entity_counts(probes, schema, reply)
                   : probes[0].hits             ? read_hits(probes[0], schema, reply)
                                                : read_counts(probes, schema, reply);
    if (answers && schema.notes().read<SchemaNotes>().has_refused_changes) {
      for (Answer& answer : *answers) {
        if (!answer.caveat) answer.caveat = out_of_date();
      }
    }
    return answers;
  }

 private:
  std::string url_;
  std::string index_;
  std::string index_url_;
  std::string id_field_;
  Strings declared_;  // sorted; the only fields that the node offers, if there are any
  Filter fixed_filter_;
};

}  // namespace

MaybeFailure failure_of(const Reply& reply, Value body) {
  const Value error = body["error"];
  if (reply.is_success() && !error) return {};
  std::string_view detail = error_detail(body);
  for (const Value cause : {error, error["caused_by"], error["root_cause"].first()}) {
    if (!cause["reason"].text().empty()) detail = cause["reason"].text();
    // It comes as a 503, but will not pass.
    if (cause["type"].text() == "too_many_buckets_exception") {
      return Problem{reason::too_large,
                     "The request passes the node's search.max_buckets. Ask for fewer fields, or "
                     "use top."};
    }
  }
  if (has(detail, "Fielddata access on the _id field")) {
    return Problem{reason::unsupported,
                   "The node does not sort by _id: set idField to a keyword that is unique."};
  }
  return reply.is_success() || reply.status == 400 ? rejection(detail)
                                                   : http_failure(reply, detail);
}

MaybeFailure read_summary(Value body, Answer& answer) {
  const Value total = body["hits"]["total"];
  const Value shown = total.is_object() ? total["value"] : total;
  const auto count = answer.masking.note_mask(shown.text()) ? 0 : shown.count();
  if (!count) return wrong_shape("a whole number in hits.total");
  answer.count = *count;

  const Value shards = body["_shards"];
  Partitions& parts = answer.partitions;
  parts.total = shards["total"].count().value_or(1);
  if (parts.total == 0) return no_index();
  // A shard without a copy to ask is neither successful nor failed. A skipped one is successful.
  const Count answered = std::min(parts.total, shards["successful"].count().value_or(parts.total));
  parts.failed = std::max(shards["failed"].count().value_or(0), parts.total - answered);
  if (parts.failed > 0) {
    answer.caveat = lost_partitions(parts, shards["failures"].first()["reason"]["reason"].text());
  } else if (body["timed_out"].is_true()) {
    // `terminated_early` is no such sign: OpenSearch 3 sets it on whole answers.
    answer.caveat = Problem{reason::partial, "The node stopped before it had read all records."};
  } else if (body["_clusters"]["successful"].count() < body["_clusters"]["total"].count()) {
    answer.caveat = Problem{reason::partial, "The node could not search all its remote clusters."};
  } else if (total["relation"].text() == "gte") {
    answer.caveat = Problem{reason::partial, concat({"The node stopped counting: it has at least ",
                                                     format_count(*count), " matches."})};
  }
  return {};
}

}  // namespace opensearch

std::unique_ptr<NodeKind> create_opensearch(const Input& node, const std::string& url) {
  return std::make_unique<opensearch::OpenSearch>(node, url);
}

}  // namespace crosstally
