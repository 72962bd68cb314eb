#include "crosstally/live/round_cache.hpp"

namespace crosstally {
namespace {

// A look-up reads all of a session's rounds.
constexpr std::size_t most_rounds_of_a_session = 1'000;

std::size_t bytes_of(const Round& round) {
  constexpr std::size_t bookkeeping = 128;
  std::size_t bytes = sizeof(Round) + bookkeeping;
  for (const auto& [key, result] : round.results) {
    bytes += bookkeeping + key.size();
    bytes += result->answer ? result->answer->bytes() : sizeof(QuestionResult);
    if (result->failure) bytes += result->failure->message.size();
  }
  return bytes;
}

bool has_all_questions_of(const Round& round, const Round& other) {
  return std::ranges::all_of(other.results,
                             [&](const auto& each) { return round.results.contains(each.first); });
}

}  // namespace

RoundPtr RoundCache::find(std::uint32_t session, const Questions& questions,
                          std::uint64_t newer_than, double now) {
  erase_if(session, [&](const Entry& entry) { return now - entry.stored_at >= longest_age_; });
  const auto own = by_session_.find(session);
  if (own == by_session_.end()) return nullptr;
  for (const auto& [number, place] : own->second) {
    if (number <= newer_than) break;
    if (!place->round->covers(questions)) continue;
    by_use_.splice(by_use_.begin(), by_use_, place);
    return place->round;
  }
  return nullptr;
}

QuestionResultPtr RoundCache::find_failure(std::uint32_t session, std::string_view key,
                                           double now) {
  const auto own = by_session_.find(session);
  if (own == by_session_.end()) return nullptr;
  for (const auto& [number, place] : own->second) {
    const auto found = place->round->results.find(key);
    if (found == place->round->results.end()) continue;
    const QuestionResultPtr& result = found->second;
    return result->failure && now - result->failed_at < longest_age_ ? result : nullptr;
  }
  return nullptr;
}

void RoundCache::store(std::uint32_t session, const RoundPtr& round, double now) {
  erase_if(session, [&](const Entry& entry) {
    return entry.round->number < round->number && has_all_questions_of(*round, *entry.round);
  });
  const std::size_t bytes = bytes_of(*round);
  if (bytes > most_bytes_) return;
  by_use_.push_front({session, round, now, bytes});
  bytes_ += bytes;
  auto& own = by_session_[session];
  own.emplace(round->number, by_use_.begin());
  if (own.size() > most_rounds_of_a_session) erase(own.rbegin()->second);
  while (bytes_ > most_bytes_) erase(std::prev(by_use_.end()));
}

void RoundCache::forget(std::uint32_t session) {
  erase_if(session, [](const Entry& /*entry*/) { return true; });
}

void RoundCache::forget(std::uint32_t session, const Round& round) {
  erase_if(session, [&](const Entry& entry) { return entry.round.get() == &round; });
}

void RoundCache::forget_failures(std::uint32_t session) {
  erase_if(session, [](const Entry& entry) {
    return std::ranges::any_of(entry.round->results,
                               [](const auto& each) { return each.second->failure.has_value(); });
  });
}

void RoundCache::erase(Place place) {
  bytes_ -= place->bytes;
  const auto own = by_session_.find(place->session);
  own->second.erase(place->round->number);
  if (own->second.empty()) by_session_.erase(own);
  by_use_.erase(place);
}

void RoundCache::erase_if(std::uint32_t session,
                          const std::function<bool(const Entry&)>& is_unwanted) {
  const auto own = by_session_.find(session);
  if (own == by_session_.end()) return;
  std::vector<Place> unwanted;
  for (const auto& [number, place] : own->second) {
    if (is_unwanted(*place)) unwanted.push_back(place);
  }
  for (const Place place : unwanted) erase(place);
}

}  // namespace crosstally
