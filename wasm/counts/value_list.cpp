#include "crosstally/counts/value_list.hpp"

namespace crosstally {
namespace {

// Past this many, a head saves too little to be worth the extra rounds.
constexpr std::size_t largest_top_by_head = 400;
// Each costs the node a search.
constexpr std::size_t most_recounts = 150;

std::size_t first_head(const AggregationSpec& spec) { return 5 * spec.top + 50; }

// Nodes ignore case in ASCII only, so any other character is matched by `?` and checked by us.
std::string containing_glob(std::string_view text) {
  std::string glob = "*";
  for (const char c : escape_glob(text)) {
    if (!is_continuation(c)) glob += is_ascii(c) ? c : '?';
  }
  return glob + '*';
}

}  // namespace

ValueList::ValueList(Source& source, const AggregationSpec& spec, const NodeField& field,
                     ScopePtr scope)
    : source_(&source), spec_(&spec), field_(field), scope_(std::move(scope)) {
  if (!field_.can_list) source.note_lacking(spec.field);
  if (!field_.can_list || field_.value_map) records_ = source.ask_count(scope_);
  if (!field_.can_list) return;
  if (field_.field->is_numeric() && !source.node().can.numeric_terms) {
    count_mapped_values();
    return;
  }
  const bool is_plain = !field_.value_map && !field_.field->guessed;
  const bool is_searched = !spec.contains.empty();
  const bool can_search = is_plain && field_.type == FieldType::keyword;
  if (is_searched && can_search) {
    scope_ = source.narrow(scope_, leaf(Op::glob, spec.field, {containing_glob(spec.contains)}));
  }
  // A nested list is ordered by children but counts parents, so its head bounds nothing.
  const bool head_will_do = spec.top > 0 && spec.top <= largest_top_by_head && !spec.cardinality &&
                            !field_.value_map && !field_.field->has_children() &&
                            (!is_searched || can_search);
  ask_list(head_will_do ? first_head(spec) : 0);
}

void ValueList::ask_list(std::size_t limit) {
  (list_ ? longer_list_ : list_) = source_->ask(
      {.measure = Measure::terms, .scope = scope_, .field = field_.field->name, .limit = limit});
}

void ValueList::recount(std::string_view value) {
  const Filter filter = value == missing_key ? leaf(Op::missing, spec_->field)
                                             : leaf(Op::terms, spec_->field, {std::string(value)});
  recounts_.push_back({std::string(value), source_->ask_count(source_->narrow(scope_, filter))});
}

void ValueList::count_mapped_values() {
  Strings values;
  for (const auto& [from, to] : *field_.value_map) values.push_back(to);
  sort_unique(values);
  values.resize(std::min(values.size(), most_recounts));
  for (const std::string& value : values) recount(value);
  recount(missing_key);
  const Filter known =
      either(leaf(Op::terms, spec_->field, values), leaf(Op::missing, spec_->field));
  unmapped_ = source_->ask_count(source_->narrow(scope_, negate(known)));
}

std::string_view ValueList::mapped(std::string_view value) const {
  if (!field_.value_map) return value;
  const auto found = field_.value_map->find(value);
  return found == field_.value_map->end() ? value : found->second;
}

// The network values that several of the node's values map to, if a record may hold more than one.
Strings ValueList::overlapping_values() const {
  if (!field_.value_map || !list_) return {};
  std::map<std::string_view, Count> sources;
  Count values = list_->count();
  for (const Bucket bucket : list_->answer()->buckets) {
    ++sources[mapped(bucket.key)];
    values += bucket.count;
  }
  Strings overlapping;
  if (values == records_->count() && !field_.field->has_children()) return overlapping;
  for (const auto& [value, count] : sources) {
    if (count > 1) overlapping.emplace_back(value);
  }
  return overlapping;
}

std::map<std::string_view, Count> ValueList::corrections() const {
  std::map<std::string_view, Count> counts;
  for (const Question* lookup : lookups_) {
    if (!lookup->answer()) continue;
    // A record's other values come back too, with counts that mean nothing.
    const Strings& wanted = lookup->probe.only;
    for (const std::string& value : wanted) counts[value] = 0;
    for (const Bucket bucket : lookup->answer()->buckets) {
      if (is_among(bucket.key, wanted)) counts[bucket.key] = bucket.count;
    }
  }
  for (const Recount& again : recounts_) {
    if (again.question->answer()) counts[again.value] = again.question->count();
  }
  return counts;
}

const BucketList& ValueList::buckets() {
  if (list_ && list_->count() == 0 && lookups_.empty() && !field_.value_map) {
    return list_->answer()->buckets;
  }
  derived_ = {};
  if (!field_.can_list) derived_.add(not_available_key, records_->count());
  const auto corrected = corrections();
  for (const auto& [value, count] : corrected) derived_.add(value, count);
  if (!list_) return derived_;
  derived_.add(missing_key, list_->count());
  for (const Bucket bucket : list_->answer()->buckets) {
    const std::string_view value = mapped(bucket.key);
    if (!corrected.contains(value)) derived_.add(value, bucket.count);
  }
  return derived_;
}

// A count past its bound shows that shards hide more than was allowed for.
bool ValueList::head_was_wrong() const {
  std::map<std::string_view, Count> listed;
  for (const Bucket bucket : list_->answer()->buckets) listed[bucket.key] = bucket.count;
  const auto corrected = corrections();
  return std::any_of(corrected.begin(), corrected.end(), [&](const auto& correction) {
    const auto head = listed.find(correction.first);
    return correction.second >
           (head == listed.end() ? unlisted_at_most() : head->second + list_->answer()->undercount);
  });
}

bool ValueList::refine() {
  if (longer_list_) list_ = std::exchange(longer_list_, nullptr);
  if (!lookups_.empty() && can_widen() && head_was_wrong()) {
    widen(true);
    return true;
  }
  if (!recounts_.empty() || !field_.value_map) return false;
  const Strings overlapping = overlapping_values();
  if (overlapping.size() > most_recounts) return false;
  for (const std::string& value : overlapping) recount(value);
  return !recounts_.empty();
}

bool ValueList::is_doubtful() {
  // The node holds numbers that it can measure but not list.
  if (!field_.can_list && field_.network.is_numeric() && field_.field) return records_->count() > 0;
  if (unmapped_) return unmapped_->count() > 0;
  if (recounts_.empty()) return !overlapping_values().empty();
  return !recounts_.back().question->answer();
}

Count ValueList::unlisted_at_most() const {
  return list_ ? list_->answer()->unlisted_at_most.value_or(0) : 0;
}

std::map<std::string_view, Count> ValueList::shortfalls() const {
  std::map<std::string_view, Count> shortfalls;
  for (const Bucket bucket : list_->answer()->buckets) {
    shortfalls[bucket.key] = list_->answer()->undercount;
  }
  for (const auto& [value, count] : corrections()) shortfalls[value] = 0;
  return shortfalls;
}

void ValueList::widen(bool whole) {
  // A longer head helps only where counts fall off, and is tried once.
  constexpr Count steep = 4;
  const BucketList& head = list_->answer()->buckets;
  const bool is_first = list_->probe.limit == first_head(*spec_);
  const bool falls_off = head.size() > 0 && (*head.begin()).count >= steep * unlisted_at_most();
  ask_list(!whole && is_first && falls_off ? 10 * list_->probe.limit : 0);
}

void ValueList::look_up(Strings values) {
  const ScopePtr scope = source_->narrow(scope_, leaf(Op::terms, spec_->field, values));
  lookups_.push_back(source_->ask({.measure = Measure::terms,
                                   .scope = scope,
                                   .field = field_.field->name,
                                   .only = std::move(values)}));
}

}  // namespace crosstally
