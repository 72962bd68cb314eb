#include "crosstally/kinds/registry.hpp"

#include <array>

namespace crosstally {

std::span<const BuiltInKind> built_in_kinds() {
  static constexpr auto kinds = std::to_array<BuiltInKind>({
      {"arranger", "graphqlUrl", create_arranger},
  });
  return kinds;
}

}  // namespace crosstally
