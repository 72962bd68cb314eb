#include "crosstally/live/network_checks.hpp"

namespace crosstally {
namespace {

bool is_id_clause(const Mention& mention) {
  return mention.spelling == record_id_field && mention.path.starts_with("request.filters");
}

}  // namespace

MaybeProblem check_fields(const RunContext& run, std::span<const NodeRun> nodes) {
  const DataDictionary* dictionary = nodes.empty() ? nullptr : nodes[0].node().dictionary.get();
  for (const auto& [name, mention] : run.job->mentions) {
    if (!dictionary || dictionary->find(canonical_name(name)) || is_id_clause(mention)) continue;
    return Problem{reason::unknown_field, concat({mention.path, " names ", quote(mention.spelling),
                                                  ", which is not a field of the dictionary.",
                                                  dictionary->suggest(name)})};
  }
  if (!std::ranges::all_of(nodes, [](const NodeRun& node) { return node.schema() != nullptr; })) {
    return {};
  }
  for (const auto& [name, mention] : run.job->mentions) {
    if (run.types.find(name)->second.is_known() || is_id_clause(mention)) continue;
    Strings known;
    for (const NodeRun& node : nodes) {
      // A node that was left out has not shown its fields to this user.
      if (node.is_out()) continue;
      for (auto& other : Vocabulary(node.node(), *node.schema(), run.types).names()) {
        known.push_back(std::move(other));
      }
    }
    sort_unique(known);
    const std::string advice = suggestion(name, known);
    return Problem{
        reason::unknown_field,
        concat({mention.path, " names ", quote(mention.spelling), ", a field that no node has.",
                has(mention.spelling, "__") ? replace_all(advice, ".", "__") : advice})};
  }
  return run.job->check(run.types);
}

MaybeProblem check_overlap(std::span<const NodeRun> nodes) {
  struct Holder {
    const NodeConfig* node;
    std::string subset;
  };
  std::map<std::string, std::vector<Holder>> holders;  // by store and fixed filter
  for (const NodeRun& each : nodes) {
    if (each.is_out() || !each.schema()) continue;
    const NodeConfig& node = each.node();
    for (const Holding& holding : node.kind->holdings(*each.schema())) {
      auto& others = holders[concat({holding.store, " ", fingerprint(node.fixed_filter)})];
      for (const Holder& other : others) {
        const bool are_apart =
            !holding.subset.empty() && !other.subset.empty() && holding.subset != other.subset;
        if (other.node == &node || are_apart) continue;
        return Problem{reason::invalid_config,
                       concat({"The nodes ", quote(other.node->name), " and ", quote(node.name),
                               " both serve ", quote(holding.store),
                               ", so its records would be counted twice: remove one."})};
      }
      others.push_back({&node, holding.subset});
    }
  }
  return {};
}

}  // namespace crosstally
