#include "crosstally/kinds/opensearch/counts.hpp"
#include "crosstally/kinds/opensearch/entities.hpp"
#include "crosstally/kinds/opensearch/protocol.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::opensearch {
namespace {

Value innermost(Value aggregation) {
  while (aggregation[entity_part::next]) aggregation = aggregation[entity_part::next];
  return aggregation;
}

// `in_parts` skips the packings that would leave a probe whole.
Failure pack_more_loosely(const Field& id, bool in_parts) {
  std::size_t packing = notes_of(id).id_packing + 1;
  while (in_parts && packing < id_packings.size() && id_packings[packing].parts == 1) ++packing;
  Failure failure({reason::too_large,
                   concat({"The node has too many values of ", quote(id.name), " to count."})});
  if (packing == id_packings.size()) return failure;
  failure.remedy = Remedy::amend;
  failure.amendment = [name = canonical_name(id.name), packing](Schema& schema) {
    Field* field = schema.find_to_amend(name);
    if (field && notes_of(*field).id_packing < packing) edit_notes(*field).id_packing = packing;
  };
  return failure;
}

class EntityReader {
 public:
  EntityReader(Value aggregations, const Schema& schema)
      : aggregations_(aggregations), schema_(schema) {}

  bool lacks_count = false;
  bool has_cut_ids = false;

  void read(const Probe& probe, std::size_t number, Answer& answer) {
    const Value sure = innermost(aggregations_[name_of(Part::measure, number)]);
    answer.count = probe.measure == Measure::terms ? 0 : distinct_ids(sure);
    if (probe.measure == Measure::terms) {
      read_values(sure[entity_part::values], field_of(probe, schema_), answer);
    }
    if (!doubted_records_query(probe, schema_).is_null()) {
      const Value ids = innermost(aggregations_[name_of(Part::possible, number)]);
      allow_for_unindexed(count(ids[entity_part::distinct]["value"]), probe.measure, answer);
    }
    // A record may hide any number of ids.
    if (!unindexed_values_query(id_of(probe, schema_)).is_null() &&
        count(aggregations_[name_of(Part::hidden, number)]["doc_count"]) > 0) {
      allow_for_unindexed(limits::count, probe.measure, answer);
    }
  }

 private:
  Count count(Value value) {
    lacks_count |= !value.count();
    return value.count().value_or(0);
  }

  Count distinct_ids(Value holder) {
    has_cut_ids |= count(holder[entity_part::ids]["sum_other_doc_count"]) > 0;
    return count(holder[entity_part::distinct]["count"]);
  }

  void read_values(Value values, const Field& field, Answer& answer) {
    for (const Value bucket : values["buckets"]) {
      const Count ids = distinct_ids(innermost(bucket));
      if (ids > 0) answer.buckets.add(network_key(bucket["key"].text(), field), ids);
    }
    if (count(values["sum_other_doc_count"]) == 0) return;
    // The node's bounds are on records, each of which may hold many ids.
    answer.unlisted_at_most = limits::count;
    if (values["doc_count_error_upper_bound"].count() != 0) answer.undercount = limits::count;
  }

  Value aggregations_;
  const Schema& schema_;
};

}  // namespace

Decoded<std::vector<Answer>> read_entity_counts(std::span<const Probe> probes, const Schema& schema,
                                                const Reply& reply) {
  auto document = read_json(reply);
  if (!document) return document.error();
  const Value body = document->root();
  const Field& id = id_of(probes[0], schema);
  if (auto failure = failure_of(reply, body)) {
    return failure->code == reason::too_large ? pack_more_loosely(id, probes.size() == 1)
                                              : *failure;
  }
  EntityReader reader(body["aggregations"], schema);
  std::vector<Answer> answers(probes.size());
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (auto failure = read_summary(body, answers[i])) return *failure;
    reader.read(probes[i], i, answers[i]);
  }
  if (reader.lacks_count) return wrong_shape("a count of distinct ids");
  if (reader.has_cut_ids) return pack_more_loosely(id, true);
  return answers;
}

}  // namespace crosstally::opensearch
