#pragma once

#include <ankerl/unordered_dense.h>

#include <memory>
#include <string>
#include <string_view>

namespace crosstally {

// A probe's `probe_key`, as the cache and the calls in flight hold it. It is hashed once, and its
// copies share the text.
class ProbeKey {
 public:
  ProbeKey() = default;
  explicit ProbeKey(std::string text)
      : text_(std::make_shared<const std::string>(std::move(text))),
        hash_(std::hash<std::string>()(*text_)) {}

  const std::string& text() const { return *text_; }
  bool operator==(const ProbeKey& other) const {
    return hash_ == other.hash_ && (text_ == other.text_ || *text_ == *other.text_);
  }

  struct Hash {
    std::size_t operator()(const ProbeKey& key) const { return key.hash_; }
  };

 private:
  std::shared_ptr<const std::string> text_;
  std::size_t hash_ = 0;
};

template <class Value>
using ByProbe = ankerl::unordered_dense::map<ProbeKey, Value, ProbeKey::Hash>;

}  // namespace crosstally
