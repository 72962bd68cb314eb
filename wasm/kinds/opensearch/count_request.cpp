#include "crosstally/kinds/opensearch/counts.hpp"

namespace crosstally::opensearch {
namespace {

// A part of a long list weighs on the node as much as this many plain searches.
constexpr std::size_t searches_per_part = 20;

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
  Json settings = json_object("field", values_name(field));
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

// The records that have no value in any child, which those without children are among.
Filter without_value(const Field& field) {
  Filter missing = leaf(Op::missing, field.name);
  if (field.nested_path.empty()) return missing;
  return negate(
      {.op = Op::same_child, .field = field.nested_path, .children = {negate(std::move(missing))}});
}

class CountsWriter {
 public:
  CountsWriter(std::span<const Probe> probes, const Schema& schema)
      : probes_(probes),
        schema_(schema),
        leaders_(scope_leaders(probes)),
        shared_(shared_clauses(probes)) {
    for (const Probe& probe : probes) {
      if (probe.measure == Measure::terms && probe.limit == 0) ++whole_lists_;
    }
  }

  // `part` is the `include` of a list that comes in parts.
  Result<std::string> write(const Json& part) {
    Json body = json_object("query", query(shared_, Reading::possibly));
    body["size"] = 0;
    body["track_total_hits"] = true;
    const Filter doubted = clauses_in_doubt(shared_, schema_);
    Json& sure = doubted.is_everything() ? body : body["aggs"][sure_records];
    if (!doubted.is_everything()) sure["filter"] = query(doubted, Reading::surely);

    const bool is_plain = has_one_scope(leaders_);
    for (std::size_t i = 0; i < probes_.size(); ++i) {
      Json& scope = is_plain ? sure : sure["aggs"][name_of(Part::scope, leaders_[i])];
      if (!is_plain && leaders_[i] == i) {
        const Filter& whole = probes_[i].scope->filter;
        const Filter own = sift(whole, shared_, false);
        scope["filter"] = query(own, Reading::surely);
        if (is_in_doubt(whole, schema_)) {
          body["aggs"][name_of(Part::possible, i)]["filter"] = query(own, Reading::possibly);
        }
      }
      if (probes_[i].measure != Measure::count) add_measure(i, part, scope["aggs"]);
    }
    if (body.contains("aggs")) {
      body["aggs"][all_records]["filter"] = query(everything(), Reading::surely);
    }
    if (problem_) return *problem_;
    return dump(body);
  }

 private:
  Json query(const Filter& filter, Reading reading) {
    auto written = write_query(filter, schema_, reading);
    if (!written) problem_ = written.error();
    return written ? std::move(*written) : Json();
  }

  void add_measure(std::size_t i, const Json& part, Json& aggregations) {
    const Probe& probe = probes_[i];
    const Field& field = field_of(probe, schema_);
    const std::size_t whole_size = buckets_per_reply / std::max<std::size_t>(whole_lists_, 1);
    aggregations[name_of(Part::measure, i)] = aggregation_of(probe, field, whole_size, part);
    if (probe.measure == Measure::terms) {
      aggregations[name_of(Part::missing, i)]["filter"] =
          query(without_value(field), Reading::surely);
    }
    if (Json hidden = unindexed_values_query(field); !hidden.is_null()) {
      aggregations[name_of(Part::hidden, i)]["filter"] = std::move(hidden);
    }
  }

  std::span<const Probe> probes_;
  const Schema& schema_;
  std::vector<std::size_t> leaders_;
  Filter shared_;
  std::size_t whole_lists_ = 0;
  MaybeProblem problem_;
};

}  // namespace

std::vector<std::size_t> scope_leaders(std::span<const Probe> probes) {
  std::vector<std::size_t> leaders;
  for (const Probe& probe : probes) {
    std::size_t first = 0;
    while (probes[first].scope->fingerprint != probe.scope->fingerprint) ++first;
    leaders.push_back(first);
  }
  return leaders;
}

Filter shared_clauses(std::span<const Probe> probes) {
  const std::vector<std::size_t> leaders = scope_leaders(probes);
  Filter shared = probes[0].scope->filter;
  for (std::size_t i = 1; i < probes.size(); ++i) {
    if (leaders[i] == i) shared = sift(shared, probes[i].scope->filter, true);
  }
  return shared;
}

Json partition(std::size_t part, std::size_t parts) {
  if (parts == 1) return {};
  Json include = json_object("partition", part);
  include["num_partitions"] = parts;
  return include;
}

MaybeProblem write_counts(std::span<const Probe> probes, const std::vector<std::size_t>& chosen,
                          const Schema& schema, std::vector<Call>& calls) {
  const auto parts_of = [&](const Probe& probe) -> std::size_t {
    return is_whole_list(probe) ? notes_of(field_of(probe, schema)).list_parts : 1;
  };
  // Plain probes, nested lists, then each list that comes in parts.
  std::vector<std::vector<std::size_t>> groups(2);
  for (const std::size_t i : chosen) {
    if (parts_of(probes[i]) > 1) {
      groups.push_back({i});
    } else {
      groups[is_nested_list(probes[i], schema) ? 1 : 0].push_back(i);
    }
  }
  for (const std::vector<std::size_t>& group : groups) {
    if (group.empty()) continue;
    std::vector<Probe> asked;
    for (const std::size_t i : group) asked.push_back(probes[i]);
    CountsWriter writer(asked, schema);
    const std::size_t parts = parts_of(asked[0]);
    for (std::size_t part = 0; part < parts; ++part) {
      auto body = writer.write(partition(part, parts));
      if (!body) return body.error();
      calls.push_back({.body = std::move(*body),
                       .probes = group,
                       .searches = parts > 1 ? searches_per_part : 1});
    }
  }
  return {};
}

}  // namespace crosstally::opensearch
