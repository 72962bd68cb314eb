#pragma once

#include <array>
#include <memory>

#include "crosstally/network/schema.hpp"

namespace crosstally {

using SchemaPtr = std::shared_ptr<const Schema>;

// Makes equal schemas one object, so that nodes that plan alike are known by a pointer.
class SchemaPool {
 public:
  SchemaPtr share(SchemaPtr schema);

 private:
  // A network has few versions of its schema, or so many that there is little to share.
  std::array<std::weak_ptr<const Schema>, 8> recent_;
  std::size_t added_ = 0;
};

}  // namespace crosstally
