#include "crosstally/counts/node_values.hpp"

#include "crosstally/translate/localize.hpp"

namespace crosstally {
namespace {

// A facet of up to a thousand values comes back whole, and so needs no second round.
constexpr std::size_t ordinary_head = 1'001;
// Each costs the node a search.
constexpr std::size_t most_recounts = 150;
// Stays under the 1,024 clauses of a node's query, even if every value needs its own.
constexpr std::size_t most_values_in_lookup = 500;
// The views that the cache can still answer although their winners were looked up ahead.
constexpr std::size_t most_remembered_lookups = 200;

auto find_used_lookup(const NodeMemory& memory, std::string_view field, const Scope& scope) {
  return std::ranges::find_if(memory.used_lookups, [&](const NodeMemory::Lookup& used) {
    return used.field == field && used.scope == scope.fingerprint;
  });
}

// Nodes ignore case in ASCII only, so any other character is matched by `?` and checked by us.
std::string containing_glob(std::string_view text) {
  std::string glob = "*";
  for (const char c : escape_glob(text)) {
    if (!is_continuation(c)) glob += is_ascii(c) ? c : '?';
  }
  return glob + '*';
}

}  // namespace

NodeValues::NodeValues(CohortPtr cohort, const AggregationSpec& spec, const NodeField& field)
    : cohort_(std::move(cohort)),
      spec_(&spec),
      field_(field),
      memory_(spec.selects_values() ? nullptr : source().memory()) {
  if (!field_.can_list) {
    source().note_lacking(spec.field);
    return;
  }
  if (field_.is_banded || (field_.field->is_numeric() && !cohort_->node().can.numeric_terms)) {
    count_mapped_values();
    return;
  }
  const bool can_search =
      !field_.changes_values() && !field_.field->guessed && field_.type == FieldType::keyword;
  if (!spec.contains.empty() && can_search && cohort_->node().can.globs) {
    Filter glob = leaf(Op::glob, spec.field, {containing_glob(spec.contains)});
    // A node may be unable to keep its codes for no value out of a glob.
    if (localize_leaf(glob, field_)) search_ = std::move(glob);
  }
  if (!spec.values.empty() && can_search) {
    search_ = both(std::move(search_), leaf(Op::terms, spec.field, spec.values));
  }
  // A node's own number counts the records in which some child lacks a value, and knows no codes.
  const bool needs_count =
      field_.field->has_children() || cohort_->is_by_id() || field_.has_missing_codes();
  if (needs_count && !spec.selects_values()) recount(missing_key);

  const bool wants_head = spec.top > 0 && !spec.cardinality;
  const std::size_t head = 10 * spec.top + 100;
  ask_list(!wants_head ? 0 : field_.is_single_valued ? head : std::max(head, ordinary_head));
  if (wants_head && memory_ && !cohort_->is_by_id()) look_up_ahead();
}

// A click seldom changes which values lead, so their counts may prove the top in the first round.
void NodeValues::look_up_ahead() {
  const auto used = find_used_lookup(*memory_, spec_->field, *cohort_->scope());
  const auto leading = memory_->leading_values.find(spec_->field);
  if (leading == memory_->leading_values.end()) return;
  const Strings& values =
      used == memory_->used_lookups.end() ? leading->second.values : used->values;
  source().ask_ahead(1, [&] { lookup_ahead_ = ask_lookup(values); });
  if (lookup_ahead_ && leading->second.needs_bound) {
    source().ask_ahead(1, [&] { distinct_ahead_ = ask_distinct(); });
  }
}

// Only values that this node has shown: another's may be known only to a user who has signed out.
void NodeValues::remember_leaders() const {
  std::set<std::string_view> leading;
  for (const Bucket bucket : list()->answer()->buckets) {
    if (leading.size() == 3 * spec_->top + 20) break;
    if (bucket.key != missing_key) leading.insert(bucket.key);
  }
  for (const Question* lookup : lookups_) {
    if (!lookup->answer()) return;
    for (const Bucket bucket : lookup->answer()->buckets) {
      if (needed_.contains(bucket.key)) leading.insert(bucket.key);
    }
  }
  if (std::ranges::includes(leading, needed_, std::less<std::string_view>()) &&
      leading.size() <= most_values_in_lookup) {
    memory_->leading_values[spec_->field] = {Strings(leading.begin(), leading.end()),
                                             distinct_ != nullptr};
  }
}

void NodeValues::remember_use_ahead() const {
  auto& used = memory_->used_lookups;
  const Scope& scope = *cohort_->scope();
  if (find_used_lookup(*memory_, spec_->field, scope) != used.end()) return;
  used.push_front({spec_->field, scope.fingerprint, lookup_ahead_->probe.only});
  if (used.size() > most_remembered_lookups) used.pop_back();
}

void NodeValues::ask_list(std::size_t limit) {
  lists_.push_back(cohort_->ask_list(
      {.measure = Measure::terms, .field = field_.field->name, .limit = limit}, search_));
}

void NodeValues::recount(std::string_view value) {
  if (recounts_.contains(value)) return;
  recounts_.emplace(value, cohort_->count(bucket_filter(spec_->field, value)));
}

// The node does not list its numbers, but it can count each value that codes or bands name.
void NodeValues::count_mapped_values() {
  Filter uncounted = leaf(Op::terms, spec_->field);
  for (const std::string& value : field_.named_values()) {
    if (!spec_->wants_value(value)) continue;
    if (recounts_.size() < most_recounts) {
      recount(value);
    } else {
      uncounted.values.push_back(value);
    }
  }
  recount(missing_key);
  unmapped_ = cohort_->count(either(std::move(uncounted), leaf(Op::other_than, spec_->field)));
}

// Nothing for a code that means no value.
std::optional<std::string_view> NodeValues::network_value(std::string_view stored) const {
  if (!field_.mapping || stored == missing_key) return stored;
  auto value = field_.to_network(stored);
  if (!value) return {};
  return *value == stored ? stored
                          : std::string_view(*changed_values_.insert(std::move(*value)).first);
}

const Question* NodeValues::list() const {
  const auto answered = std::find_if(lists_.rbegin(), lists_.rend(),
                                     [](const Question* list) { return list->answer(); });
  return answered == lists_.rend() ? nullptr : *answered;
}

NodeValues::Extent NodeValues::extent_of(const Answer& list) const {
  const auto missing = recounts_.find(missing_key);
  const bool has_own_missing = missing == recounts_.end();
  const Bounds missing_count =
      has_own_missing ? list.masking.bounds_of(list.count) : missing->second.bounds();
  Extent extent{.sum = missing_count.most, .highest = missing_count.least};
  Count highest_shown = 0;
  if (has_own_missing) {
    extent.sum = sum_of(extent.sum, list.buckets.sum());
    highest_shown = list.buckets.highest();
  } else {
    for (const Bucket bucket : list.buckets) {
      if (bucket.key == missing_key || !network_value(bucket.key)) continue;
      extent.sum = sum_of(extent.sum, bucket.count);
      highest_shown = std::max(highest_shown, bucket.count);
    }
  }
  extent.highest = std::max(extent.highest, list.masking.bounds_of(highest_shown).least);
  // A node that masks may have left out any number of rare values.
  if (list.is_masked()) extent.sum = Bounds::unbounded;
  return extent;
}

NodeValues::Cut NodeValues::cut_of(const Answer& list) const {
  const Answer* distinct = distinct_ ? distinct_->answer() : nullptr;
  return cut_of(list, distinct ? distinct->count_bounds().most : Bounds::unbounded);
}

NodeValues::Cut NodeValues::cut_of(const Answer& list, Count distinct_at_most) const {
  Cut cut{list.undercount, list.masking.bounds_of(list.unlisted_at_most.value_or(0)).most};
  if (list.listed_by_each_shard == 0) return cut;
  const Count records = cohort_->size().bounds().most;
  Count values = 0;
  Count lowest = records;
  for (const Bucket bucket : list.buckets) {
    if (bucket.key == missing_key) continue;
    ++values;
    lowest = std::min(lowest, bucket.count);
  }
  // What the shards hide of one value is at most the sum of the counts at which each cut its list.
  // A shard gave s values at least that count, so the sum is at most all values divided by s.
  const bool is_single_valued = field_.is_single_valued && extent_of(list).sum <= records;
  Count hidden = is_single_valued ? records / list.listed_by_each_shard : records;
  // Of those s, the reply leaves out some. No value that it leaves out came to more than `lowest`.
  if (distinct_at_most >= values && list.buckets.size() < list.listed_by_each_shard &&
      !list.is_masked() && distinct_at_most <= limits::count / (lowest + 1)) {
    const Count left_out = (distinct_at_most - values) * lowest;
    hidden = std::min(hidden, left_out / (list.listed_by_each_shard - list.buckets.size()));
  }
  return {sum_of(cut.undercount, hidden), sum_of(cut.unlisted_at_most, sum_of(lowest, hidden))};
}

bool NodeValues::is_contradicted() const {
  const Bounds records = cohort_->size().bounds();
  const auto is_too_high = [&](const auto& entry) {
    return entry.second.bounds().least > records.most;
  };
  if (std::ranges::any_of(recounts_, is_too_high)) return true;
  if (!list()) return false;
  const Answer& answer = *list()->answer();
  const Extent extent = extent_of(answer);
  const bool is_whole = !answer.is_cut() && answer.undercount == 0 && !spec_->selects_values();
  return extent.highest > records.most || (is_whole && extent.sum < records.least);
}

ValueBounds NodeValues::listed_counts(const Answer& list, const Cut& cut) const {
  // Where a record may hold two values that map to one, their counts cannot just be added.
  const bool may_overlap =
      field_.changes_values() && (field_.field->has_children() || list.is_cut() ||
                                  extent_of(list).sum > cohort_->size().bounds().least);
  ValueBounds counts;
  for (const Bucket bucket : list.buckets) {
    const auto value = network_value(bucket.key);
    if (!value) continue;
    Bounds& count = counts[*value];
    const Bounds shown = list.masking.bounds_of(bucket.count);
    count.least =
        may_overlap ? std::max(count.least, shown.least) : sum_of(count.least, shown.least);
    count.most = sum_of(count.most, sum_of(shown.most, list.hidden_from(bucket.key)));
  }
  // The missing records come as a bucket, or beside the list.
  if (list.count > 0 || !counts.contains(missing_key))
    counts[missing_key] += list.masking.bounds_of(list.count);
  counts[missing_key] += {0, list.hidden};
  // Any number of the values that were left out may map to one that was listed.
  const bool hides_sources = field_.changes_values() && cut.unlisted_at_most > 0;
  for (auto& [value, count] : counts) {
    const bool is_whole = value == missing_key && !list.has_unindexed_values;
    if (!is_whole)
      count.most = hides_sources ? Bounds::unbounded : sum_of(count.most, cut.undercount);
  }
  return counts;
}

void NodeValues::correct(ValueBounds& counts) const {
  for (const Question* lookup : lookups_) {
    const Answer* answer = lookup->answer();
    if (!answer || answer->listed_by_each_shard > 0) continue;
    const Count hidden = std::max(answer->undercount, cut_of(*answer).unlisted_at_most);
    const Strings& wanted = lookup->probe.only;
    for (const std::string& value : wanted) counts[value] = {0, hidden};
    // A record's other values come back too, with counts that mean nothing.
    for (const Bucket bucket : answer->buckets) {
      if (!std::ranges::binary_search(wanted, bucket.key, std::less<std::string_view>())) continue;
      counts[bucket.key] = answer->bounds_of(bucket.count);
      counts[bucket.key] += {0, answer->hidden_from(bucket.key)};
    }
  }
  for (const auto& [value, recount] : recounts_) {
    const Bounds count = recount.bounds();
    const bool replaces_wrong_count = value == missing_key;
    if (replaces_wrong_count || count.most < Bounds::unbounded) counts[value] = count;
  }
}

KnownValues NodeValues::known() {
  const Bounds records = cohort_->size().bounds();
  const Answer* answer = list() ? list()->answer() : nullptr;
  // Such a list counts other records than the total does, so it proves nothing.
  if (answer && extent_of(*answer).highest > records.most) answer = nullptr;
  const bool is_final = answer && answer->count == 0 && answer->has_exact_counts() &&
                        !answer->is_cut() && !field_.changes_values() &&
                        !field_.has_missing_codes() && recounts_.empty();
  if (is_final) return {.buckets = &answer->buckets};

  Count unlisted_at_most = 0;
  ValueBounds counts;
  if (!field_.can_list) {
    counts[not_available_key] = records;
    // The node has values, which it does not list.
    if (field_.field && (field_.network.is_numeric() || field_.is_withheld))
      unlisted_at_most = records.most;
  } else if (answer) {
    const Cut cut = cut_of(*answer);
    counts = listed_counts(*answer, cut);
    const bool hides_sources = field_.changes_values() && cut.unlisted_at_most > 0;
    unlisted_at_most = hides_sources ? records.most : cut.unlisted_at_most;
  } else {
    unlisted_at_most = unmapped_ ? unmapped_->bounds().most : records.most;
  }
  correct(counts);
  if (!field_.can_list) counts.try_emplace(missing_key);
  return known_from(std::move(counts), unlisted_at_most, records.most, derived_);
}

void NodeValues::explain(Causes& causes) const {
  const NodeConfig& node = cohort_->node();
  Causes own;
  for (const auto& [value, recount] : recounts_) recount.explain(own);
  if (!field_.can_list) {
    cohort_->size().explain(own);
  } else if (!lists_.empty() && !list()) {
    own.add_doubt(*lists_[0], node);
  } else if (list()) {
    const Answer& answer = *list()->answer();
    own.add_doubt(*list(), node);
    if (answer.is_cut() && !answer.has_unindexed_values) own.add(cause::cut_list, node);
  }
  if (field_.is_withheld) own.add(cause::withheld, node);
  if (is_contradicted()) own.add(cause::inconsistent, node);
  if (own.empty()) own.add(lists_.empty() ? cause::unlisted_numbers : cause::overlap, node);
  causes.add(own);
}

void NodeValues::refine() {
  const bool has_bound_ahead =
      distinct_ahead_ && distinct_ahead_->answer() && lookup_ahead_->answer();
  if (has_bound_ahead && likely_unlisted()) bound_cut();
  if (memory_ && list() && !needed_.empty()) remember_leaders();
  if (!field_.changes_values() || !list() || list()->answer()->is_cut()) return;
  Strings overlapping;
  for (const auto& [value, count] : listed_counts(*list()->answer(), {})) {
    if (!count.is_exact() || list()->answer()->masking) overlapping.emplace_back(value);
  }
  if (overlapping.size() <= most_recounts) look_up(std::move(overlapping));
}

bool NodeValues::is_waiting() const {
  return (distinct_ && distinct_->is_waiting()) ||
         std::ranges::any_of(lists_, &Question::is_waiting) ||
         std::ranges::any_of(lookups_, &Question::is_waiting) ||
         std::ranges::any_of(recounts_, [](const auto& each) { return each.second.is_waiting(); });
}

bool NodeValues::can_widen() const {
  if (lists_.empty() || list() != lists_.back() || list()->probe.limit == 0) return false;
  const Answer& head = *list()->answer();
  return head.is_cut() &&
         (!head.has_unindexed_values || head.buckets.size() >= list()->probe.limit);
}

void NodeValues::widen(bool whole) {
  // A longer head helps only where counts fall off, and is tried once.
  constexpr Count steep = 4;
  const Answer& head = *list()->answer();
  const bool falls_off = head.buckets.size() > 0 && !field_.changes_values() &&
                         (*head.buckets.begin()).count >= steep * cut_of(head).unlisted_at_most;
  ask_list(!whole && lists_.size() == 1 && falls_off ? 10 * list()->probe.limit : 0);
}

std::optional<Count> NodeValues::likely_unlisted() const {
  if (distinct_ || !can_widen() || field_.changes_values() || field_.is_single_valued) return {};
  const Answer& head = *list()->answer();
  if (head.listed_by_each_shard == 0 || !cohort_->node().can.entities) return {};
  // As if each record that the list does not cover had a value of its own. In a field of lists that
  // says little, so a quarter of the records are taken to have one.
  const Count records = cohort_->size().bounds().most;
  const Count uncovered = records - std::min(records, head.buckets.sum());
  return cut_of(head, head.buckets.size() + std::max<Count>(uncovered, records / 4))
      .unlisted_at_most;
}

void NodeValues::bound_cut() { distinct_ = ask_distinct(); }

const Question* NodeValues::ask_distinct() const {
  return source().ask_optional({.scope = lists_[0]->probe.scope, .entity_id = field_.field->name});
}

std::size_t NodeValues::most_lookups() const {
  if (!list()) return 0;
  if (field_.changes_values()) return most_recounts;
  const Answer& answer = *list()->answer();
  const bool is_short = answer.buckets.size() < list()->probe.limit || list()->probe.limit == 0;
  return (answer.has_unindexed_values || answer.is_masked()) && is_short ? 0
                                                                         : most_values_in_lookup;
}

void NodeValues::look_up(Strings values) {
  if (field_.changes_values()) {
    for (const std::string& value : values) recount(value);
    return;
  }
  for (const Question* lookup : lookups_) {
    std::erase_if(values, [&](const std::string& value) {
      return std::ranges::binary_search(lookup->probe.only, value);
    });
  }
  if (values.empty()) return;
  sort_unique(values);
  needed_.insert(values.begin(), values.end());
  if (lookup_ahead_ && lookup_ahead_->answer() &&
      std::ranges::includes(lookup_ahead_->probe.only, values)) {
    values = lookup_ahead_->probe.only;
    remember_use_ahead();
  }
  lookups_.push_back(ask_lookup(std::move(values)));
}

const Question* NodeValues::ask_lookup(Strings values) const {
  const Filter holders = both(search_, leaf(Op::terms, spec_->field, values));
  return cohort_->ask_list(
      {.measure = Measure::terms, .field = field_.field->name, .only = std::move(values)}, holders);
}

}  // namespace crosstally
