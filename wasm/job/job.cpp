#include "crosstally/job/job.hpp"

namespace crosstally {

std::vector<bool> read_excluded(const Input& nodes_filter, const Config& config) {
  const std::vector<Input> wanted = nodes_filter.items();
  if (wanted.empty()) return {};
  Strings ids;
  for (const NodeConfig& node : config.nodes) ids.push_back(node.id);
  std::vector<bool> excluded(ids.size(), true);
  for (const Input& item : wanted) {
    const std::string id = item.text();
    const auto found = std::find(ids.begin(), ids.end(), id);
    if (found == ids.end()) {
      item.reject(concat({"is ", quote(id), ", which is no node's id.", suggestion(id, ids)}));
      break;
    }
    excluded[found - ids.begin()] = false;
  }
  return excluded;
}

}  // namespace crosstally
