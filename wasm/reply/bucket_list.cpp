#include "crosstally/reply/bucket_list.hpp"

#include <cstdlib>

namespace crosstally {

void BucketList::Free::operator()(char* bytes) const { std::free(bytes); }

void BucketList::resize(std::size_t capacity) {
  bytes_.reset(static_cast<char*>(std::realloc(bytes_.release(), capacity)));
  if (!bytes_) std::abort();
  capacity_ = capacity;
}

}  // namespace crosstally
