#include "crosstally/base/limits.hpp"
#include "crosstally/kinds/couchbase/fts.hpp"
#include "crosstally/kinds/couchbase/protocol.hpp"
#include "crosstally/search/hit_merge.hpp"
#include "crosstally/search/search_job.hpp"

namespace crosstally {
namespace {

// A node that runs out of `ctl.timeout` still sends what it has, and that takes a moment.
constexpr double reply_grace_ms = 250;
constexpr double nanoseconds_per_ms = 1e6;

// The id just before or after this one. A node's cursor leaves out the hit that it names.
std::string adjacent_id(std::string id, bool is_before) {
  if (!is_before) return id + '\0';
  if (id.empty()) return id;
  const char last = id.back();
  id.pop_back();
  if (last == '\0') return id;
  if (static_cast<unsigned char>(last) != 0x80)
    return id + static_cast<char>(last - 1) + "\U0010FFFF";
  // The character before this one differs in an earlier byte too.
  std::size_t continuations = 1;
  for (; static_cast<unsigned char>(id.back()) == 0x80; id.pop_back()) ++continuations;
  --id.back();
  return (id.back() == '\xC1' ? id.replace(id.size() - 1, 1, "\x7F")
                              : id.append(continuations, '\xBF')) +
         "\U0010FFFF";
}

class FtsJob final : public Job {
 public:
  FtsJob(const Input& request, const Config& config)
      : request_(read_fts_request(request)), questions_(config.nodes.size()) {
    excluded = read_excluded(request["nodesFilter"], config);
    order_ = nodes_by_id(config, excluded);
    if (request_.timeout_ms > 0) timeout_ms = request_.timeout_ms + reply_grace_ms;
  }

  void start(Source& source) override {
    const NodeConfig& node = source.node();
    if (node.kind_name != couchbase::kind_name) {
      return source.fail({reason::unsupported,
                          "Only a Couchbase node can run Couchbase's request: leave this one out "
                          "with nodesFilter, or use search."});
    }
    refuse_mapped_fields(source);
    HitsSpec spec{.native = request_.sent};
    const bool gives_hits = node.records && request_.size > 0;
    // One more shows whether the next hit shares the last one's place.
    spec.native["size"] =
        gives_hits ? std::min(request_.from + request_.size + 1, limits::hits_window) : 0;
    if (!request_.cursor_node.empty() && node.id != request_.cursor_node &&
        (node.id > request_.cursor_node) != request_.is_backward()) {
      Json& id = spec.native[request_.cursor_name].back();
      id = adjacent_id(id.get<std::string>(), request_.is_backward() == request_.descending.back());
    }
    questions_[source.index()] =
        source.ask({.measure = Measure::hits,
                    .scope = source.scope(request_.query),
                    .hits = std::make_shared<const HitsSpec>(std::move(spec))});
  }

  Count hits(const Source& source) const override { return questions_[source.index()]->count(); }

  MaybeProblem write(Sources sources, Report& report) override {
    Json& body = report.body;
    std::vector<Reading> readings;
    Count total = 0;
    Count cost = 0;
    double max_score = 0;
    for (const std::size_t node : order_) {
      for (const Source* source : sources) {
        const Hits* found =
            source->index() == node ? questions_[node]->answer()->hits.get() : nullptr;
        if (!found) continue;
        readings.push_back({&source->node(), found});
        total += hits(*source);
        cost += found->document.root()["cost"].count().value_or(0);
        max_score = std::max(max_score, found->max_score.value_or(0));
      }
    }
    Json& status = body["status"] = partition_status(report.nodes, sources, questions_);
    if (status["errors"].empty()) status.erase("errors");
    body["hits"] = merge_page(readings);
    body["total_hits"] = total;
    body["cost"] = cost;
    body["max_score"] = max_score;
    body["took"] = json_number(report.took_ms * nanoseconds_per_ms);
    Json& facets = body["facets"];
    if (request_.facets.is_null()) return {};
    for (const auto& [name, asked] : request_.facets.get_ref<const Json::object_t&>()) {
      std::vector<Value> replies;
      for (const Reading& each : readings)
        replies.push_back(each.hits->document.root()["facets"][name]);
      facets[name] = merge_fts_facet(asked, replies);
    }
    return {};
  }

 private:
  struct Reading {
    const NodeConfig* node;
    const Hits* hits;
  };

  // The request goes to the node as written, where a mapped name or value would match nothing.
  void refuse_mapped_fields(Source& source) const {
    const NodeConfig& node = source.node();
    if (node.mappings.empty()) return;
    const std::string text = canonical_name(request_.query.values[0] + dump(request_.sent));
    const auto refuse = [&](const std::string& name) {
      if (!has(text, name + '"') && !has(text, name + ':')) return;
      source.fail(
          {reason::unsupported, concat({"The node maps ", quote(name),
                                        ", which Couchbase's own request cannot follow."})});
    };
    for (const auto& [name, mapping] : node.mappings) refuse(name);
  }

  // Nodes list their hits forward, also before a cursor.
  Value hit_at(const Reading& reading, std::size_t row) const {
    const std::vector<Value>& rows = reading.hits->rows;
    return rows[request_.is_backward() ? rows.size() - 1 - row : row];
  }

  // Couchbase's sort values are text that sorts as the values do, missing ones included.
  Json key_of(Value hit) const {
    Json key = to_json(hit["sort"]);
    for (std::size_t i = 0; i < request_.keys.size(); ++i) {
      if (!key[i].is_string()) key[i] = nullptr;
      if (request_.keys[i] == FtsKey::score) key[i] = hit["score"].number().value_or(0);
      if (request_.keys[i] == FtsKey::id) key[i] = hit["id"].text();
    }
    return key;
  }

  // Whether a hit of another node has the same place, so that a cursor must name the node.
  bool shares_place(const std::vector<MergedRow>& merged, std::size_t i) const {
    if (request_.own_keys < request_.keys.size() || request_.keys.back() != FtsKey::id)
      return false;
    const Json& key = merged[i].key;
    if (i == 0 && !request_.cursor_node.empty() &&
        request_.sent[request_.cursor_name].back() == key.back()) {
      return true;
    }
    return (i > 0 && merged[i - 1].key == key) ||
           (i + 1 < merged.size() && merged[i + 1].key == key);
  }

  Json merge_page(const std::vector<Reading>& readings) const {
    SortedLists lists{.descending = request_.descending,
                      .is_reversed = request_.is_backward(),
                      .key_of = [&](std::size_t list, std::size_t row) {
                        return key_of(hit_at(readings[list], row));
                      }};
    for (const Reading& each : readings)
      lists.sizes.push_back(each.node->records ? each.hits->rows.size() : 0);
    const std::size_t reach = request_.from + request_.size;
    const std::vector<MergedRow> merged = merge_hits(lists, reach + 1);
    const std::size_t end = std::min(reach, merged.size());

    Json page = Json::array();
    for (std::size_t n = request_.from; n < end; ++n) {
      const std::size_t i = request_.is_backward() ? end - 1 - n : n;
      const Reading& reading = readings[merged[i].list];
      const Value given = hit_at(reading, merged[i].row);
      Json hit = to_json(given);
      const std::string& node = reading.node->id;
      const std::string_view partition = given["index"].text();
      hit["index"] = partition == node ? node : concat({node, "/", partition});
      for (const std::string_view name : {"sort", "decoded_sort"}) {
        if (!given[name].is_array()) continue;
        auto& values = hit[name].get_ref<Json::array_t&>();
        while (values.size() > request_.own_keys) values.pop_back();
        if (shares_place(merged, i)) values.emplace_back(node);
      }
      page.push_back(std::move(hit));
    }
    return page;
  }

  FtsRequest request_;
  std::vector<const Question*> questions_;  // by node
  std::vector<std::size_t> order_;
};

}  // namespace

JobPtr create_fts_job(const Input& request, const Config& config) {
  return std::make_unique<FtsJob>(request, config);
}

}  // namespace crosstally
