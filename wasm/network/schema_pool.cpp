#include "crosstally/network/schema_pool.hpp"

namespace crosstally {

SchemaPtr SchemaPool::share(SchemaPtr schema) {
  for (const auto& held : recent_) {
    if (SchemaPtr known = held.lock(); known && *known == *schema) return known;
  }
  recent_[added_++ % recent_.size()] = schema;
  return schema;
}

}  // namespace crosstally
