#pragma once

#include <list>
#include <map>

#include "crosstally/live/round.hpp"

namespace crosstally {

// Finished rounds by session, bounded in bytes and age. The least recently used go first.
class RoundCache {
 public:
  RoundCache(std::size_t most_bytes, double longest_age)
      : most_bytes_(most_bytes), longest_age_(longest_age) {}

  // The newest round that covers all the questions, if its number is above `newer_than`.
  RoundPtr find(std::uint32_t session, const Questions& questions, std::uint64_t newer_than,
                double now);
  // The recent failure of this question, in whichever round.
  QuestionResultPtr find_failure(std::uint32_t session, std::string_view key, double now);

  // Replaces the older rounds that have nothing more than this one.
  void store(std::uint32_t session, const RoundPtr& round, double now);
  void forget(std::uint32_t session);
  void forget(std::uint32_t session, const Round& round);
  void forget_failures(std::uint32_t session);

  std::size_t bytes() const { return bytes_; }

 private:
  struct Entry {
    std::uint32_t session;
    RoundPtr round;
    double stored_at;
    std::size_t bytes;
  };
  using Place = std::list<Entry>::iterator;

  void erase(Place place);
  void erase_if(std::uint32_t session, const std::function<bool(const Entry&)>& is_unwanted);

  std::size_t most_bytes_;
  double longest_age_;
  std::size_t bytes_ = 0;
  std::list<Entry> by_use_;  // the most recent first
  // Each session's rounds by number, the newest first.
  std::map<std::uint32_t, std::map<std::uint64_t, Place, std::greater<>>> by_session_;
};

}  // namespace crosstally
