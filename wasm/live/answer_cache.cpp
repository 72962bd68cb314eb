#include "crosstally/live/answer_cache.hpp"

namespace crosstally {

SlotPtr AnswerCache::find(std::string_view key, double now) {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  const Place place = found->second;
  if (now - place->stored_at >= longest_age_) {
    erase(place);
    return nullptr;
  }
  by_use_.splice(by_use_.begin(), by_use_, place);
  return place->slot;
}

void AnswerCache::store(std::string key, SlotPtr slot, double now) {
  constexpr std::size_t bookkeeping = sizeof(Entry) + sizeof(Slot) + 64;
  if (const auto old = by_key_.find(key); old != by_key_.end()) erase(old->second);
  const std::size_t bytes = bookkeeping + key.size() + (slot->answer ? slot->answer->bytes() : 0);
  if (bytes > most_bytes_) return;
  by_use_.push_front({std::move(key), std::move(slot), now, bytes});
  by_key_.emplace(by_use_.front().key, by_use_.begin());
  bytes_ += bytes;
  while (bytes_ > most_bytes_) erase(std::prev(by_use_.end()));
}

void AnswerCache::forget(std::string_view key_prefix) {
  auto at = by_key_.lower_bound(key_prefix);
  while (at != by_key_.end() && at->first.starts_with(key_prefix)) erase((at++)->second);
}

void AnswerCache::erase(Place place) {
  bytes_ -= place->bytes;
  by_key_.erase(place->key);
  by_use_.erase(place);
}

}  // namespace crosstally
