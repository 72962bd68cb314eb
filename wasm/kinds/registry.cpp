#include "crosstally/kinds/registry.hpp"

#include <array>

#include "crosstally/base/edition.hpp"

namespace crosstally {

std::span<const BuiltInKind> built_in_kinds() {
  // The counting edition names them all in its messages, but is never loaded for them.
  static const auto kinds = std::to_array<BuiltInKind>({
      {"arranger", "graphqlUrl", create_arranger},
      {"opensearch", "url", is_full_edition ? create_opensearch : nullptr},
      {"elasticsearch", "url", is_full_edition ? create_opensearch : nullptr},
      {"couchbase", "url", is_full_edition ? create_couchbase : nullptr},
      {"appsearch", "url", is_full_edition ? create_appsearch : nullptr},
  });
  return kinds;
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
