#include "crosstally/live/answer_cache.hpp"

namespace crosstally {

SlotPtr AnswerCache::find(std::uint32_t session, const ProbeKey& key, double now) {
  const auto own = by_session_.find(session);
  if (own == by_session_.end()) return nullptr;
  const auto found = own->second.find(key);
  if (found == own->second.end()) return nullptr;
  const Place place = found->second;
  if (now - place->stored_at >= longest_age_) {
    erase(place);
    return nullptr;
  }
  by_use_.splice(by_use_.begin(), by_use_, place);
  return place->slot;
}

void AnswerCache::store(std::uint32_t session, const ProbeKey& key, SlotPtr slot, double now) {
  constexpr std::size_t bookkeeping = sizeof(Entry) + sizeof(Slot) + 64;
  ByProbe<Place>& own = by_session_[session];
  if (const auto old = own.find(key); old != own.end()) erase(old->second);
  const std::size_t bytes =
      bookkeeping + key.text().size() + (slot->answer ? slot->answer->bytes() : 0);
  if (bytes > most_bytes_) return;
  by_use_.push_front({session, key, std::move(slot), now, bytes});
  own[key] = by_use_.begin();
  bytes_ += bytes;
  while (bytes_ > most_bytes_) erase(std::prev(by_use_.end()));
}

void AnswerCache::forget(std::uint32_t session) {
  const ByProbe<Place>& own = by_session_[session];
  while (!own.empty()) erase(own.values().back().second);
  by_session_.erase(session);
}

void AnswerCache::erase(Place place) {
  bytes_ -= place->bytes;
  by_session_[place->session].erase(place->key);
  by_use_.erase(place);
}

}  // namespace crosstally
