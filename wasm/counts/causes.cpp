#include "crosstally/counts/causes.hpp"

namespace crosstally {

void Causes::add_doubt(const Question& question, const NodeConfig& node) {
  if (const Problem* failure = question.failure()) {
    causes_[{&node, failure->code}] = failure;
  } else if (const Answer* answer = question.answer(); !answer) {
    add(cause::pending, node);
  } else if (answer->is_masked() && answer->undercount == 0 && !answer->is_cut()) {
    add(cause::masked, node);
  } else if (answer->has_unindexed_values) {
    add(cause::unindexed, node);
  } else if (answer->undercount > 0 || answer->is_cut()) {
    const bool counts_ids =
        question.probe.measure == Measure::count && !question.probe.entity_id.empty();
    add(counts_ids ? cause::uncertain_entities : cause::cut_list, node);
  }
}

const Problem* Causes::failure_of(const NodeConfig& node) const {
  auto at = causes_.lower_bound({&node, {}});
  for (; at != causes_.end() && at->first.first == &node; ++at) {
    if (at->second) return at->second;
  }
  return nullptr;
}

void Causes::write(Json& object) const {
  object["exact"] = empty();
  for (const auto& [cause, failure] : causes_) {
    Json& written = object["causes"].emplace_back(json_object("code", cause.second));
    written["nodeId"] = cause.first->id;
  }
}

}  // namespace crosstally
