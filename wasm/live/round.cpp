#include "crosstally/live/round.hpp"

namespace crosstally {

bool Round::covers(const Questions& questions) const {
  return !failure && std::ranges::all_of(questions, [&](const Question* question) {
    const auto found = results.find(question->key);
    return found != results.end() && (question->is_optional || !found->second->failure);
  });
}

std::vector<Probe> probes_of(const CallItems& items) {
  std::vector<Probe> probes;
  probes.reserve(items.size());
  for (const CallItem& item : items) probes.push_back(item.probe);
  return probes;
}

}  // namespace crosstally
