// A field's values, and how many hold each.
#include "crosstally/counts/bucket_order.hpp"
#include "crosstally/counts/groups.hpp"
#include "crosstally/counts/node_values.hpp"
#include "crosstally/counts/top_values.hpp"

namespace crosstally {
namespace {

class ValuesAggregator final : public Aggregator {
 public:
  ValuesAggregator(const AggregationSpec& spec, AggregationTree& tree)
      : spec_(spec), groups_(spec, tree) {}

  void start(const CohortPtr& cohort) override {
    const Source& source = cohort->source();
    const NodeField field = source.vocabulary().find(spec_.field);
    entry_ = field.entry;
    const bool needs_counts = !cohort->can_list() && field.can_list;
    nodes_.set(source, needs_counts ? count_value_by_value(cohort, spec_)
                                    : std::make_unique<NodeValues>(cohort, spec_, field));
    groups_.start(cohort);
  }

  bool is_contradicted(const Source& source) const override {
    return nodes_[source].is_contradicted() || groups_.is_contradicted(source);
  }

  void measure(Sources sources) override { groups_.measure(sources); }

  MaybeProblem refine(Sources sources) override {
    const auto nodes = nodes_.of(sources);
    for (ValueCounter* node : nodes) node->refine();
    if (spec_.top == 0 && !groups_.is_asked_for()) return {};
    std::vector<KnownValues> known = known_values(nodes);
    if (!groups_.is_asked_for() && std::ranges::all_of(known, &KnownValues::is_certain)) return {};

    const MergedValues merged(std::move(known), spec_, groups_.is_asked_for());
    const auto is_waiting = [&] { return std::ranges::any_of(nodes, &ValueCounter::is_waiting); };
    if (spec_.top > 0 && !is_waiting()) ask_to_prove_top(nodes, merged, spec_.top);
    // Groups wait until it is known which values they are for.
    if (!groups_.is_asked_for() || is_waiting()) return {};
    std::vector<Groups::Wanted> wanted;
    for (const BucketTable::Row row : shown_rows(merged)) {
      const std::string_view key = merged.table[row].key;
      wanted.push_back({std::string(key), group_filter(spec_.field, key), merged.shares(row)});
      if (wanted.size() > limits::groups) break;
    }
    if (auto problem = groups_.choose(wanted, sources)) return problem;
    return groups_.refine(sources);
  }

  void write(const ResultWriter& writer, Json& result, Causes& causes) override {
    const auto nodes = nodes_.of(writer.sources());
    std::vector<KnownValues> known = known_values(nodes);
    const bool is_certain = std::ranges::all_of(known, &KnownValues::is_certain);
    const MergedValues merged(std::move(known), spec_, spec_.by_node || !is_certain);
    if (!is_certain && !is_enough(merged)) {
      for (const std::size_t i : merged.uncertain) nodes[i]->explain(causes);
    }
    if (spec_.cardinality) {
      result["cardinality"] = std::ranges::count_if(
          merged.values, [&](BucketTable::Row row) { return merged.table[row].count > 0; });
    }
    write_hidden_bound(merged, writer, causes, result);
    const std::vector<BucketTable::Row> rows = shown_rows(merged);
    result["bucket_count"] = rows.size();
    Json& packed = result["packed"] = pack(merged, rows, writer, causes);
    // A snapshot may show a table that is about to be refused.
    for (std::size_t i = 0; groups_.is_asked_for() && i < std::min(rows.size(), limits::groups);
         ++i) {
      groups_.write(std::string(merged.table[rows[i]].key), writer, packed["inEach"][i], causes);
    }
  }

 private:
  // A search finds values, and the sentinels are none.
  bool shows_sentinels() const { return !spec_.selects_values(); }

  // Whether all that is shown is exact, although the nodes' lists are not.
  bool is_enough(const MergedValues& merged) const {
    const auto has_exact_sentinels = [&](const KnownValues& node) {
      return node.shortfall(not_available_key) == 0 &&
             (!spec_.include_missing || node.shortfall(missing_key) == 0);
    };
    return spec_.top > 0 && !spec_.cardinality && is_top_proven(merged, spec_.top) &&
           (!shows_sentinels() || std::ranges::all_of(merged.nodes, has_exact_sentinels));
  }

  // Where masking alone may keep a value out of a whole list, says how many can hold it.
  void write_hidden_bound(const MergedValues& merged, const ResultWriter& writer,
                          const Causes& causes, Json& result) const {
    const bool is_whole = spec_.top == 0 || merged.values.size() <= spec_.top;
    const bool is_masked = !causes.empty() && causes.has_none_but(cause::masked);
    if (!is_whole || !is_masked || !writer.causes().empty()) return;
    const Count most = merged.unlisted_at_most();
    if (most > 0 && most < Bounds::unbounded) result["hiddenAtMost"] = most;
  }

  std::vector<BucketTable::Row> shown_rows(const MergedValues& merged) const {
    std::vector<BucketTable::Row> rows = merged.values;
    if (spec_.top > 0 && rows.size() > spec_.top) rows.resize(spec_.top);
    order_rows(rows, merged.table, spec_.order, entry_);
    if (!shows_sentinels()) return rows;
    if (merged.missing && spec_.include_missing) rows.push_back(*merged.missing);
    if (merged.not_available) rows.push_back(*merged.not_available);
    return rows;
  }

  // Packs the keys and counts, and returns `Packed` of web/engine/unpack.ts.
  Json pack(const MergedValues& merged, std::span<const BucketTable::Row> rows,
            const ResultWriter& writer, Causes& causes) const {
    Json packed = json_object("firstNumber", writer.packed().numbers().size());
    packed["firstCharacter"] = writer.packed().characters();
    packed["byNode"] = spec_.by_node;
    std::vector<std::size_t> node_numbers;
    for (const Source* source : writer.sources()) node_numbers.push_back(source->index());
    merged.table.pack(rows, spec_.by_node ? node_numbers : std::vector<std::size_t>(),
                      writer.packed());

    if (!writer.causes().empty()) {
      packed["inEvery"]["atMost"] = nullptr;
      if (spec_.by_node) packed["inEvery"]["byNodeAtMost"] = writer.by_node_at_most({});
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (merged.table[rows[i]].count > limits::count) {
        causes.add(reason::too_large, writer.sources().back()->node());
        packed["inEach"][i]["atMost"] = nullptr;
      } else if (!merged.uncertain.empty() && merged.shortfall(rows[i]) > 0) {
        writer.write_bucket(merged.shares(rows[i]), spec_.by_node, packed["inEach"][i], causes);
      }
    }
    return packed;
  }

  const AggregationSpec& spec_;
  const DictionaryEntry* entry_ = nullptr;
  ByNode<ValueCounter> nodes_;
  Groups groups_;
};

}  // namespace

AggregatorPtr create_values_aggregator(const AggregationSpec& spec, AggregationTree& tree) {
  return std::make_unique<ValuesAggregator>(spec, tree);
}

}  // namespace crosstally
