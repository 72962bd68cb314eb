// A facet: a field's values and the records that hold each.
#include "crosstally/base/limits.hpp"
#include "crosstally/counts/merged_values.hpp"
#include "crosstally/counts/tally.hpp"

namespace crosstally {
namespace {

class ValuesTally final : public Tally {
 public:
  ValuesTally(const AggregationSpec& spec, bool include_missing, std::size_t nodes)
      : spec_(spec), include_missing_(include_missing), lists_(nodes) {}

  void start(Source& source, const ScopePtr& scope) override {
    if (plan_ != source.plan()) {
      plan_ = source.plan();
      field_ = source.vocabulary().find(spec_.field);
    }
    lists_[source.index()].emplace(source, spec_, field_, scope);
    proven_for_.clear();
  }

  MaybeProblem refine(Sources sources) override {
    const auto lists = lists_of(sources);
    bool asked = false;
    for (ValueList* list : lists) asked |= list->refine();
    if (asked || spec_.top == 0 || proven_for_ == lists) return {};
    if (prove_top(lists, spec_)) proven_for_ = lists;
    return {};
  }

  bool write(Sources sources, FacetReport& result, PackedBuckets& packed) override {
    const auto lists = lists_of(sources);
    MergedValues merged(lists, spec_, spec_.by_node);
    auto& rows = merged.values;
    const bool is_proven = spec_.top > 0 && !spec_.cardinality && proven_for_ == lists;
    bool exact = rows.empty() || merged.table[rows[0]].count <= limits::count;
    for (ValueList* list : lists) {
      exact = exact && !list->is_doubtful() && (is_proven || list->unlisted_at_most() == 0);
    }

    if (spec_.cardinality) result.rest["cardinality"] = rows.size();
    if (spec_.top > 0 && rows.size() > spec_.top) rows.resize(spec_.top);
    // A search finds values, and the sentinels are none.
    if (spec_.contains.empty()) {
      if (merged.missing && include_missing_) rows.push_back(*merged.missing);
      if (merged.not_available) rows.push_back(*merged.not_available);
    }
    std::vector<std::size_t> nodes;
    for (std::size_t i = 0; spec_.by_node && i < sources.size(); ++i)
      nodes.push_back(sources[i]->index());
    merged.table.pack(rows, nodes, packed);
    result.buckets = rows.size();
    result.by_node = spec_.by_node;
    return exact;
  }

 private:
  std::vector<ValueList*> lists_of(Sources sources) {
    std::vector<ValueList*> lists;
    lists.reserve(sources.size());
    for (const Source* source : sources) lists.push_back(&*lists_[source->index()]);
    return lists;
  }

  const AggregationSpec& spec_;
  bool include_missing_;
  std::vector<std::optional<ValueList>> lists_;  // by node
  // The field as the nodes of the last plan have it.
  std::shared_ptr<SharedPlan> plan_;
  NodeField field_;
  std::vector<ValueList*> proven_for_;
};

}  // namespace

std::unique_ptr<Tally> create_values_tally(const AggregationSpec& spec, bool include_missing,
                                           std::size_t nodes) {
  return std::make_unique<ValuesTally>(spec, include_missing, nodes);
}

}  // namespace crosstally
