#include "crosstally/kinds/registry.hpp"

#include <array>

#include "crosstally/kinds/arranger/sqon_job.hpp"
#include "crosstally/kinds/couchbase/fts.hpp"

namespace crosstally {

std::span<const BuiltInKind> built_in_kinds() {
  static const auto kinds = std::to_array<BuiltInKind>({
      {"arranger", "graphqlUrl", create_arranger, {"sqon", create_sqon_job}},
      {"opensearch", "url", create_opensearch},
      {"elasticsearch", "url", create_opensearch},
      {"couchbase", "url", create_couchbase, {"fts", create_fts_job}},
      {"appsearch", "url", create_appsearch},
      {"guppy", "url", create_guppy},
  });
  return kinds;
}

JobFactory find_kind_operation(std::string_view name) {
  for (const BuiltInKind& kind : built_in_kinds()) {
    if (kind.operation.name == name) return kind.operation.create;
  }
  return nullptr;
}

std::string path_segment(const Input& setting) {
  const std::string name = setting.text();
  if (name == "." || name == "..") setting.reject("must be a name, not a path.");
  return percent_encode(name);
}

std::string append_path(std::string_view url, std::string_view path) {
  url = url.substr(0, url.find('#'));
  const std::string_view base = url.substr(0, url.find('?'));
  return concat(
      {base.substr(0, base.find_last_not_of('/') + 1), "/", path, url.substr(base.size())});
}

}  // namespace crosstally
