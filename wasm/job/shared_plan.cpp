#include "crosstally/job/shared_plan.hpp"

namespace crosstally {

SharedPlan::Entry& SharedPlan::enter(Probe&& probe, Entry* previous) {
  Entry*& expected = previous ? previous->next : first_;
  if (expected && is_surely_same(expected->probe, probe)) return *expected;
  ProbeKey key(probe_key(probe));
  const auto [place, is_new] = entries_.try_emplace(key.text());
  if (is_new) place->second = {std::move(probe), std::move(key), entries_.size()};
  expected = &place->second;
  return *expected;
}

Result<std::span<const DraftPtr>> SharedPlan::draft(std::vector<const Entry*> entries) {
  if (entries == drafted_) return std::span<const DraftPtr>(drafts_);
  std::vector<Probe> probes;
  probes.reserve(entries.size());
  for (const Entry* entry : entries) probes.push_back(entry->probe);
  auto calls = kind_.encode(probes, *schema_);
  if (!calls) return calls.error();

  drafted_ = std::move(entries);
  drafts_.clear();
  for (Call& call : *calls) {
    auto draft = std::make_shared<Draft>(Draft{std::move(call)});
    draft->probes.reserve(draft->call.probes.size());
    for (const std::size_t i : draft->call.probes) draft->probes.push_back(std::move(probes[i]));
    drafts_.push_back(std::move(draft));
  }
  return std::span<const DraftPtr>(drafts_);
}

}  // namespace crosstally
