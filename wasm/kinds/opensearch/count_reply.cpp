#include "crosstally/kinds/opensearch/counts.hpp"
#include "crosstally/kinds/opensearch/protocol.hpp"
#include "crosstally/kinds/opensearch/rounding.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::opensearch {
namespace {

constexpr BucketShape flat_buckets{.list = "buckets", .key = "key", .count = "doc_count"};
constexpr std::uint8_t parts_growth = 4;
constexpr std::uint8_t most_parts = 64;

bool read_terms(const Field& field, Document& document, Value terms, Answer& answer) {
  // The lowest count of those by which the list is ordered, which are children's if it is nested.
  Count lowest = limits::count;
  if (!field.nested_path.empty()) {
    for (const Value bucket : terms["buckets"]) {
      const auto parents = bucket["parents"]["doc_count"].count();
      if (!parents || !bucket["key"]) return false;
      answer.buckets.add(network_key(bucket["key"].text(), field), *parents);
      lowest = std::min(lowest, bucket["doc_count"].count().value_or(lowest));
    }
    if (!terms["buckets"].is_array()) return false;
  } else if (auto buckets = document.take_buckets(terms["buckets"]); !buckets) {
    return false;
  } else if (field.type == FieldType::keyword) {
    answer.buckets = std::move(*buckets);
  } else {
    for (const Bucket bucket : *buckets) {
      answer.buckets.add(network_key(bucket.key, field), bucket.count);
    }
  }

  // All that the shards cut is in this sum, so it bounds any shortfall.
  const auto others = terms["sum_other_doc_count"].count();
  if (others.value_or(0) == 0) return others.has_value();
  if (field.nested_path.empty()) {
    for (const Bucket bucket : answer.buckets) lowest = std::min(lowest, bucket.count);
  }
  // The node's own bound is -1 when it has none.
  const Count error = terms["doc_count_error_upper_bound"].count().value_or(*others);
  answer.undercount = std::min(error, *others);
  answer.unlisted_at_most = std::min(lowest + error, *others);
  return true;
}

bool read_measure(const Probe& probe, const Field& field, Document& document, Value result,
                  Answer& answer) {
  if (!field.nested_path.empty()) result = result["children"];
  if (probe.measure == Measure::terms) return read_terms(field, document, result, answer);
  if (probe.measure == Measure::stats) {
    const auto stats = read_stats(result);
    if (!stats) return false;
    answer.stats = *stats;
    answer.stats.min = written_number(stats->min, field);
    answer.stats.max = written_number(stats->max, field);
    return true;
  }
  auto buckets = document.take_buckets(result["buckets"]);
  if (buckets) answer.buckets = std::move(*buckets);
  return buckets.has_value();
}

// Aggregations count a record as its `_doc_count`, and stop at a `terminate_after`.
MaybeProblem check_against_total(Value body, Count total) {
  const Count aggregated = body["aggregations"][all_records]["doc_count"].count().value_or(total);
  if (aggregated == total) return {};
  return Problem{
      reason::partial,
      concat({"The node finds ", format_count(total), " records, but its facets count ",
              format_count(aggregated), ": its records carry a _doc_count, or it stopped early."})};
}

Failure ask_in_parts(const Strings& fields) {
  Failure failure({reason::too_large, concat({"The node has too many values of ", quote(fields[0]),
                                              " to list. Use top."})},
                  Remedy::amend);
  failure.amendment = [fields](Schema& schema) {
    for (const std::string& name : fields) {
      Field* field = schema.find_to_amend(canonical_name(name));
      if (field && notes_of(*field).list_parts < most_parts) {
        edit_notes(*field).list_parts *= parts_growth;
      }
    }
  };
  return failure;
}

class CountsReader {
 public:
  CountsReader(std::span<const Probe> probes, const Schema& schema, Document& document)
      : probes_(probes),
        schema_(schema),
        document_(document),
        leaders_(scope_leaders(probes)),
        is_plain_(has_one_scope(leaders_)),
        all_(document.root()["aggregations"]),
        sure_(all_[sure_records] ? all_[sure_records] : all_) {}

  // The fields whose whole list did not fit the reply.
  Strings too_long;

  // `answer` comes with the reply's total as its count.
  MaybeFailure read(std::size_t i, Answer& answer) {
    const Probe& probe = probes_[i];
    const Value scope = is_plain_ ? sure_ : sure_[name_of(Part::scope, leaders_[i])];
    const bool is_doubted = is_in_doubt(probe.scope->filter, schema_);
    const Count total = answer.count;
    if (!is_plain_ || is_doubted) answer.count = count_of(scope);
    Count doubted = 0;
    if (is_doubted) {
      const Count possible =
          is_plain_ ? total : count_of(all_[name_of(Part::possible, leaders_[i])]);
      doubted = possible - std::min(possible, answer.count);
    }
    if (probe.measure == Measure::terms) answer.count = count_of(scope[name_of(Part::missing, i)]);

    if (probe.measure != Measure::count) {
      const Field& field = field_of(probe, schema_);
      if (!read_measure(probe, field, document_, scope[name_of(Part::measure, i)], answer)) {
        return wrong_shape(concat({"the aggregation of ", quote(probe.field)}));
      }
      if (answer.unlisted_at_most && is_whole_list(probe)) too_long.push_back(probe.field);
      if (!unindexed_values_query(field).is_null()) {
        doubted += count_of(scope[name_of(Part::hidden, i)]);
      }
    }
    if (lacks_count_) return wrong_shape("the doc_count of an aggregation");
    // A looked-up count is taken as true, which in a cut list it need not be.
    if (answer.unlisted_at_most && !probe.only.empty()) {
      answer.caveat = Problem{reason::partial, "The node cut a list of values that was looked up."};
    }
    allow_for_unindexed(doubted, probe.measure, answer);
    return {};
  }

 private:
  Count count_of(Value aggregation) {
    const auto count = document_.take_count(aggregation["doc_count"]);
    lacks_count_ |= !count;
    return count.value_or(0);
  }

  std::span<const Probe> probes_;
  const Schema& schema_;
  Document& document_;
  std::vector<std::size_t> leaders_;
  bool is_plain_;
  Value all_;
  Value sure_;
  bool lacks_count_ = false;
};

}  // namespace

std::string network_key(std::string_view key, const Field& field) {
  if (field.type == FieldType::boolean) return key == "1" ? "true" : "false";
  const auto number = parse_number(key);
  if (!field.is_numeric() || is_integer_text(key) || !number) return std::string(key);
  return format_number(written_number(*number, field));
}

void allow_for_unindexed(Count records, Measure measure, Answer& answer) {
  if (records == 0) return;
  answer.has_unindexed_values = true;
  answer.undercount = sum_of(answer.undercount, records);
  if (measure == Measure::terms) {
    answer.unlisted_at_most = sum_of(answer.unlisted_at_most.value_or(0), records);
  }
}

Decoded<std::vector<Answer>> read_counts(std::span<const Probe> probes, const Schema& schema,
                                         const Reply& reply) {
  auto document =
      read_json(reply, is_nested_list(probes[0], schema) ? BucketShape{} : flat_buckets);
  if (!document) return document.error();
  const Value body = document->root();
  if (auto failure = failure_of(reply, body)) return *failure;
  // A search without a body is valid, and counts every record.
  if (body["hits"]["hits"].first()) {
    return Failure({reason::invalid_reply,
                    "The node did not get the query: a redirect or proxy dropped the request's "
                    "body. Use the node's final URL."});
  }

  Answer summary;
  if (auto failure = read_summary(body, summary)) return *failure;
  if (!summary.caveat) summary.caveat = check_against_total(body, summary.count);

  CountsReader reader(probes, schema, *document);
  std::vector<Answer> answers;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    answers.push_back(
        {.count = summary.count, .caveat = summary.caveat, .partitions = summary.partitions});
    if (auto failure = reader.read(i, answers.back())) return *failure;
  }
  summary.masking.add(document->masking());
  for (Answer& answer : answers) answer.masking = summary.masking;
  sort_unique(reader.too_long);
  if (!reader.too_long.empty()) return ask_in_parts(reader.too_long);
  return answers;
}

}  // namespace crosstally::opensearch
