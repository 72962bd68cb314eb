#include "crosstally/kinds/opensearch/counts.hpp"
#include "crosstally/kinds/opensearch/entities.hpp"

namespace crosstally::opensearch {
namespace {

constexpr std::size_t most_entity_values = 20'000;
// A call that makes a bucket for each id weighs on the node as much as this many plain searches.
constexpr std::size_t searches_per_id_call = 10;

// A single-bucket aggregation around those in `inner`, itself as a member of an `aggs`.
Json step(std::string_view type, Json settings, Json inner) {
  Json aggregation = json_object(type, std::move(settings));
  if (!inner.is_null()) aggregation["aggs"] = std::move(inner);
  return json_object(entity_part::next, std::move(aggregation));
}

Json down_to(const std::string& path, Json inner) {
  return step("nested", json_object("path", path), std::move(inner));
}

Json up_to(const std::string& path, Json inner) {
  Json settings = path.empty() ? Json::object() : json_object("path", path);
  return step("reverse_nested", std::move(settings), std::move(inner));
}

// Writes the aggregations of one probe, from the innermost outwards.
class IdCounter {
 public:
  IdCounter(const Probe& probe, const Schema& schema)
      : probe_(probe),
        schema_(schema),
        id_(id_of(probe, schema)),
        paths_(paths_down_to(id_, schema)) {}

  MaybeProblem problem;

  // `part` is the `include` of ids that come in parts.
  void write(std::size_t number, const Json& part, Json& aggregations) {
    if (!id_.is_listable) {
      problem = Problem{reason::unsupported,
                        concat({"The node cannot count the values of ", quote(id_.name), "."})};
      return;
    }
    auto branches = branches_of(probe_.entity_scope ? probe_.entity_scope->filter : everything(),
                                paths_, schema_);
    if (!branches) {
      problem = branches.error();
      return;
    }
    Json undecided =
        probe_.entity_scope ? undecided_query(probe_.entity_scope->filter, schema_) : Json();
    Json& sure = aggregations[name_of(Part::measure, number)];
    sure["filter"] =
        but_not(query(probe_.scope->filter, "", Reading::surely), std::move(undecided));
    sure["aggs"] = descend(*branches, part);

    if (Json doubted = doubted_records_query(probe_, schema_); !doubted.is_null()) {
      Json ids = json_object("value_count", json_object("field", values_name(id_)));
      ids = json_object(entity_part::distinct, std::move(ids));
      Json& aggregation = aggregations[name_of(Part::possible, number)];
      aggregation["filter"] = in_scope(std::move(doubted));
      aggregation["aggs"] = paths_.size() > 1 ? down_to(paths_.back(), std::move(ids)) : ids;
    }
    if (Json hidden = unindexed_values_query(id_); !hidden.is_null()) {
      aggregations[name_of(Part::hidden, number)]["filter"] = in_scope(std::move(hidden));
    }
  }

 private:
  Json query(const Filter& filter, const std::string& path, Reading reading) {
    auto written = write_query(filter, schema_, reading, path);
    if (!written) problem = written.error();
    return written ? std::move(*written) : Json();
  }

  Json in_scope(Json narrower) {
    Json clauses;
    clauses.push_back(query(probe_.scope->filter, "", Reading::possibly));
    clauses.push_back(std::move(narrower));
    return boolean("filter", std::move(clauses));
  }

  Json filtered(const Branch& branch, std::size_t level, Json inner) {
    return step("filter", query(branch[level], paths_[level], Reading::surely), std::move(inner));
  }

  // One branch filters on the way down to the ids. Several are tested for each id.
  Json descend(const std::vector<Branch>& branches, const Json& part) {
    const Field* field = probe_.measure == Measure::terms ? &field_of(probe_, schema_) : nullptr;
    Json inner = count_ids(part);
    if (branches.size() > 1) inner[entity_part::ids]["aggs"] = keep_matching(branches);
    for (std::size_t level = paths_.size(); level-- > 0;) {
      if (field && level_of(field->nested_path, paths_) == level) {
        inner = by_value(*field, paths_[level], std::move(inner));
      }
      if (branches.size() == 1 && !branches[0][level].is_everything()) {
        inner = filtered(branches[0], level, std::move(inner));
      }
      if (level > 0) inner = down_to(paths_[level], std::move(inner));
    }
    return inner;
  }

  Json count_ids(const Json& part) const {
    Json aggregations;
    Json& terms = aggregations[entity_part::ids]["terms"];
    terms["field"] = values_name(id_);
    terms["size"] = buckets_per_reply;
    if (!part.is_null()) terms["include"] = part;
    aggregations[entity_part::distinct]["stats_bucket"]["buckets_path"] =
        concat({entity_part::ids, ">_count"});
    return aggregations;
  }

  // Drops an id unless one of its children, with that child's own parents, meets some branch.
  Json keep_matching(const std::vector<Branch>& branches) {
    Json aggregations;
    Json counts;
    for (std::size_t i = 0; i < branches.size(); ++i) {
      const std::string name = "b" + format_count(i);
      std::string path = name;
      Json chain = filtered(branches[i], 0, Json());
      for (std::size_t level = 1; level < paths_.size(); ++level) {
        chain = filtered(branches[i], level, up_to(paths_[level - 1], std::move(chain)));
        path += concat({">", entity_part::next, ">", entity_part::next});
      }
      aggregations[name] = std::move(chain[entity_part::next]);
      counts[name] = path + ">_count";
    }
    Json& selector = aggregations["matching"]["bucket_selector"];
    selector["buckets_path"] = std::move(counts);
    selector["script"] =
        "for (def count : params.values()) { if (count > 0) return true; } return false;";
    return aggregations;
  }

  // `path` is where the aggregations stand, before and after.
  Json by_value(const Field& field, const std::string& path, Json inner) const {
    const bool is_deeper = field.nested_path != path;
    Json values = json_object("aggs", is_deeper ? up_to(path, std::move(inner)) : std::move(inner));
    values["terms"]["field"] = values_name(field);
    values["terms"]["size"] = most_entity_values;
    if (!probe_.only.empty() && field.type == FieldType::keyword) {
      values["terms"]["include"] = probe_.only;
    }
    values = json_object(entity_part::values, std::move(values));
    return is_deeper ? down_to(field.nested_path, std::move(values)) : values;
  }

  const Probe& probe_;
  const Schema& schema_;
  const Field& id_;
  Strings paths_;
};

Result<std::string> write_entity_body(std::span<const Probe> probes, const Schema& schema,
                                      const Json& part) {
  auto shared = write_query(shared_clauses(probes), schema, Reading::possibly);
  if (!shared) return shared.error();
  Json body = json_object("query", std::move(*shared));
  body["size"] = 0;
  body["track_total_hits"] = true;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    IdCounter counter(probes[i], schema);
    counter.write(i, part, body["aggs"]);
    if (counter.problem) return *counter.problem;
  }
  return dump(body);
}

}  // namespace

Json doubted_records_query(const Probe& probe, const Schema& schema) {
  Json doubted = undecided_query(probe.scope->filter, schema);
  if (probe.entity_scope) {
    doubted = one_or_other(std::move(doubted), undecided_query(probe.entity_scope->filter, schema));
  }
  if (probe.measure != Measure::terms) return doubted;
  return one_or_other(std::move(doubted), unindexed_values_query(field_of(probe, schema)));
}

MaybeProblem write_entity_counts(std::span<const Probe> probes,
                                 const std::vector<std::size_t>& chosen, const Schema& schema,
                                 std::vector<Call>& calls) {
  for (std::size_t next = 0; next < chosen.size();) {
    const Probe& first = probes[chosen[next]];
    const IdPacking packing = id_packings[notes_of(id_of(first, schema)).id_packing];
    Call call{.searches = searches_per_id_call};
    std::vector<Probe> asked;
    while (next < chosen.size() && asked.size() < packing.probes_per_call &&
           probes[chosen[next]].entity_id == first.entity_id) {
      call.probes.push_back(chosen[next]);
      asked.push_back(probes[chosen[next++]]);
    }
    for (std::size_t part = 0; part < packing.parts; ++part) {
      auto body = write_entity_body(asked, schema, partition(part, packing.parts));
      if (!body) return body.error();
      call.body = std::move(*body);
      calls.push_back(call);
    }
  }
  return {};
}

}  // namespace crosstally::opensearch
