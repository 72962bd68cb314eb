// One search counts for many probes. Its query is what their scopes share, and each scope narrows
// that in a `filter` aggregation.
#include "crosstally/base/limits.hpp"
#include "crosstally/kinds/opensearch/protocol.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::opensearch {
namespace {

constexpr BucketShape flat_buckets{.list = "buckets", .key = "key", .count = "doc_count"};
// A reply may hold 65,535 buckets by default. A longer list comes in parts.
constexpr std::size_t buckets_per_reply = 60'000;
constexpr std::uint8_t parts_growth = 4;
constexpr std::uint8_t most_parts = 64;
// The aggregation that counts what the total does, to show that the two agree.
constexpr std::string_view all_records = "all";

const Field& field_of(const Probe& probe, const Schema& schema) {
  return *schema.find(canonical_name(probe.field));
}

bool is_whole_list(const Probe& probe) {
  return probe.measure == Measure::terms && probe.limit == 0 && probe.only.empty();
}

// Its buckets count parents in an inner object, which the fast reader of buckets cannot see.
bool is_nested_list(const Probe& probe, const Schema& schema) {
  return probe.measure == Measure::terms && !field_of(probe, schema).nested_path.empty();
}

std::string agg_name(char prefix, std::size_t probe) { return prefix + format_count(probe); }

// For each probe, the first that has the same scope.
std::vector<std::size_t> scope_leaders(std::span<const Probe> probes) {
  std::vector<std::size_t> leaders;
  for (const Probe& probe : probes) {
    std::size_t first = 0;
    while (probes[first].scope->fingerprint != probe.scope->fingerprint) ++first;
    leaders.push_back(first);
  }
  return leaders;
}

bool has_one_scope(const std::vector<std::size_t>& leaders) {
  return std::all_of(leaders.begin(), leaders.end(), [](std::size_t first) { return first == 0; });
}

// The clauses of `filter` that `other` also has, or those that it lacks.
Filter sift(const Filter& filter, const Filter& other, bool keep_shared) {
  Strings prints;
  for (const Filter& clause : clauses_of(other)) prints.push_back(fingerprint(clause));
  sort_unique(prints);
  std::vector<Filter> kept;
  for (const Filter& clause : clauses_of(filter)) {
    const bool is_shared = std::binary_search(prints.begin(), prints.end(), fingerprint(clause));
    if (is_shared == keep_shared) kept.push_back(clause);
  }
  return combine(Op::all_of, std::move(kept));
}

Json aggregation_of(const Probe& probe, const Field& field, std::size_t whole_size,
                    const Json& part) {
  Json settings = json_object("field", field.name);
  std::string_view type = "stats";
  if (probe.measure == Measure::terms) {
    type = "terms";
    settings["size"] = probe.limit > 0 ? probe.limit : whole_size;
    if (!part.is_null()) settings["include"] = part;
    if (!probe.only.empty() && field.type == FieldType::keyword) settings["include"] = probe.only;
  } else if (probe.measure == Measure::histogram) {
    const bool is_calendar = probe.calendar != Calendar::none;
    type = is_calendar ? "date_histogram" : "histogram";
    settings[is_calendar ? "calendar_interval" : "interval"] =
        is_calendar ? Json(calendar_name(probe.calendar)) : Json(probe.interval);
    settings["min_doc_count"] = 1;
  }
  Json aggregation = json_object(type, std::move(settings));
  if (field.nested_path.empty()) return aggregation;
  if (probe.measure == Measure::terms) {
    aggregation["aggs"]["parents"]["reverse_nested"] = Json::object();
  }
  Json nested = json_object("nested", json_object("path", field.nested_path));
  nested["aggs"]["children"] = std::move(aggregation);
  return nested;
}

Result<std::string> write_body(std::span<const Probe> probes, const Schema& schema,
                               const Json& part) {
  const std::vector<std::size_t> leaders = scope_leaders(probes);
  const bool is_plain = has_one_scope(leaders);
  Filter shared = probes[0].scope->filter;
  std::size_t whole_lists = 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (i > 0 && leaders[i] == i) shared = sift(shared, probes[i].scope->filter, true);
    if (probes[i].measure == Measure::terms && probes[i].limit == 0) ++whole_lists;
  }

  MaybeProblem problem;
  const auto query = [&](const Filter& filter) {
    auto written = write_query(filter, schema);
    if (!written) problem = written.error();
    return written ? std::move(*written) : Json();
  };
  Json body = json_object("query", query(shared));
  body["size"] = 0;
  body["track_total_hits"] = true;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    Json& group = is_plain ? body : body["aggs"][agg_name('s', leaders[i])];
    if (!is_plain && leaders[i] == i)
      group["filter"] = query(sift(probe.scope->filter, shared, false));
    if (probe.measure == Measure::count) continue;
    const std::size_t whole_size = buckets_per_reply / std::max<std::size_t>(whole_lists, 1);
    group["aggs"][agg_name('p', i)] =
        aggregation_of(probe, field_of(probe, schema), whole_size, part);
    if (probe.measure != Measure::terms) continue;
    group["aggs"][agg_name('m', i)]["filter"] = query(leaf(Op::missing, probe.field));
  }
  if (body.contains("aggs")) body["aggs"][all_records]["filter"] = query(everything());
  if (problem) return *problem;
  return dump(body);
}

// A boolean's or number's key as other kinds write it: 1 is "true", and 2.0 is "2".
std::string network_key(std::string_view key, const Field& field) {
  if (field.type == FieldType::boolean) return key == "1" ? "true" : "false";
  const auto number = parse_number(key);
  if (!field.is_numeric() || is_integer_text(key) || !number) return std::string(key);
  return format_number(as_written(*number, field));
}

bool read_terms(const Field& field, Document& document, Value terms, Answer& answer) {
  if (!field.nested_path.empty()) {
    for (const Value bucket : terms["buckets"]) {
      const auto parents = bucket["parents"]["doc_count"].count();
      if (!parents || !bucket["key"]) return false;
      answer.buckets.add(network_key(bucket["key"].text(), field), *parents);
    }
    if (!terms["buckets"].is_array()) return false;
  } else if (auto buckets = document.take_buckets(terms["buckets"]); !buckets) {
    return false;
  } else if (field.type == FieldType::keyword) {
    answer.buckets = std::move(*buckets);
  } else {
    for (const Bucket bucket : *buckets)
      answer.buckets.add(network_key(bucket.key, field), bucket.count);
  }

  const auto others = terms["sum_other_doc_count"].count();
  if (others.value_or(0) == 0) return others.has_value();
  Count lowest = *others;
  for (const Bucket bucket : answer.buckets) lowest = std::min(lowest, bucket.count);
  answer.undercount = terms["doc_count_error_upper_bound"].count().value_or(*others);
  answer.unlisted_at_most = field.nested_path.empty() ? lowest + answer.undercount : *others;
  return true;
}

bool read_measure(const Probe& probe, const Field& field, Document& document, Value result,
                  Answer& answer) {
  if (!field.nested_path.empty()) result = result["children"];
  if (probe.measure == Measure::terms) return read_terms(field, document, result, answer);
  if (probe.measure == Measure::stats) {
    const auto stats = read_stats(result, field);
    answer.stats = stats.value_or(Stats{});
    return stats.has_value();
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
      if (field && field->list_parts < most_parts) field->list_parts *= parts_growth;
    }
  };
  return failure;
}

}  // namespace

MaybeProblem write_counts(std::span<const Probe> probes, const std::vector<std::size_t>& chosen,
                          const Schema& schema, std::vector<Call>& calls) {
  std::vector<Call> groups(2);  // plain probes, nested lists, then each list that comes in parts
  for (const std::size_t i : chosen) {
    const bool is_in_parts = is_whole_list(probes[i]) && field_of(probes[i], schema).list_parts > 1;
    (is_in_parts ? groups.emplace_back() : groups[is_nested_list(probes[i], schema) ? 1 : 0])
        .probes.push_back(i);
  }
  for (std::size_t group = 0; group < groups.size(); ++group) {
    Call& call = groups[group];
    std::vector<Probe> asked;
    for (const std::size_t i : call.probes) asked.push_back(probes[i]);
    if (asked.empty()) continue;
    const std::size_t parts = group < 2 ? 1 : field_of(asked[0], schema).list_parts;
    for (std::size_t part = 0; part < parts; ++part) {
      Json include;
      if (parts > 1) {
        include["partition"] = part;
        include["num_partitions"] = parts;
      }
      auto body = write_body(asked, schema, include);
      if (!body) return body.error();
      call.body = std::move(*body);
      calls.push_back(call);
    }
  }
  return {};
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

  const std::vector<std::size_t> leaders = scope_leaders(probes);
  const bool is_plain = has_one_scope(leaders);
  std::vector<Answer> answers(probes.size());
  Strings too_long;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    Answer& answer = answers[i];
    if (auto failure = read_summary(body, answer)) return *failure;
    if (!answer.caveat) answer.caveat = check_against_total(body, answer.count);
    const Value group =
        is_plain ? body["aggregations"] : body["aggregations"][agg_name('s', leaders[i])];
    const bool is_terms = probe.measure == Measure::terms;
    if (is_terms || !is_plain) {
      const auto count = (is_terms ? group[agg_name('m', i)] : group)["doc_count"].count();
      if (!count) return wrong_shape("the doc_count of an aggregation");
      answer.count = *count;
    }
    if (probe.measure == Measure::count) continue;
    const Field& field = field_of(probe, schema);
    if (!read_measure(probe, field, *document, group[agg_name('p', i)], answer)) {
      return wrong_shape(concat({"the aggregation of ", quote(probe.field)}));
    }
    if (answer.unlisted_at_most && is_whole_list(probe)) too_long.push_back(probe.field);
    // A looked-up count is taken as true, which in a cut list it need not be.
    if (answer.unlisted_at_most && !probe.only.empty()) {
      answer.caveat = Problem{reason::partial, "The node cut a list of values that was looked up."};
    }
  }
  sort_unique(too_long);
  if (!too_long.empty()) return ask_in_parts(too_long);
  return answers;
}

}  // namespace crosstally::opensearch
