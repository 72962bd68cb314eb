#pragma once

#include <list>
#include <map>

#include "crosstally/job/source.hpp"

namespace crosstally {

// Answers by session and probe, bounded in bytes and age. The least recently used go first.
class AnswerCache {
 public:
  AnswerCache(std::size_t most_bytes, double longest_age)
      : most_bytes_(most_bytes), longest_age_(longest_age) {}

  SlotPtr find(std::uint32_t session, const ProbeKey& key, double now);
  void store(std::uint32_t session, const ProbeKey& key, SlotPtr slot, double now);
  void forget(std::uint32_t session);
  std::size_t bytes() const { return bytes_; }

 private:
  struct Entry {
    std::uint32_t session;
    ProbeKey key;
    SlotPtr slot;
    double stored_at;
    std::size_t bytes;
  };
  using Place = std::list<Entry>::iterator;

  void erase(Place place);

  std::size_t most_bytes_;
  double longest_age_;
  std::size_t bytes_ = 0;
  std::list<Entry> by_use_;  // the most recent first
  std::map<std::uint32_t, ByProbe<Place>> by_session_;
};

}  // namespace crosstally
