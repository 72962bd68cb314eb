#include "crosstally/kinds/arranger/witness.hpp"

#include "crosstally/kinds/arranger/checks.hpp"
#include "crosstally/kinds/arranger/guesses.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"

namespace crosstally::arranger {
namespace {

constexpr std::string_view witness_alias = "checkFacets";
constexpr std::string_view own_witness_alias = "checkOwnFacets";
constexpr std::string_view holders_alias = "checkHolders";
// In buckets.
constexpr std::size_t usual_witness = 100;
constexpr std::size_t lone_witness = 1'002;  // a thousand values and the missing records
constexpr std::size_t longest_witness = 5'000;

constexpr std::size_t usual_keywords = 4;

// The fields that are tried, and how many buckets of each.
struct Trial {
  std::vector<const Field*> fields;
  std::size_t most_buckets = 0;
  // Its one field is all that the call measures, so only the records that hold it must agree.
  bool is_lone_number = false;
};

// Fields in the order of their ranks, and within one rank as they were added.
class Candidates {
 public:
  void add(const Field& field, unsigned rank) { by_rank_[rank].push_back(&field); }

  std::vector<const Field*> in_order() const {
    std::vector<const Field*> all;
    for (const auto& [rank, fields] : by_rank_) std::ranges::copy(fields, std::back_inserter(all));
    return all;
  }

 private:
  std::map<unsigned, std::vector<const Field*>> by_rank_;
};

bool needs_witness(const FieldUses& uses, const Schema& schema) {
  const Version version = notes_of(schema).version;
  return (version == Version::unknown || version == Version::three_zero) &&
         std::ranges::any_of(uses, &FieldUse::is_aggregated);
}

// Each drawback outweighs all that follow it.
unsigned rank_of(std::initializer_list<bool> drawbacks) {
  unsigned rank = 0;
  for (const bool drawback : drawbacks) rank = 2 * rank + (drawback ? 1 : 0);
  return rank;
}

// Lowest for the fields likeliest to have a few values, and one in each record.
unsigned witness_rank(const Field& field, const FieldUse* use) {
  const bool is_listed = use && use->is_listed;
  return rank_of({field.has_children(), notes_of(field).is_marked_list, field.guessed && !is_listed,
                  field.name.ends_with("id"), field.type != FieldType::boolean, !is_listed,
                  has(field.name, ".")});
}

// Asking for a field that the node does not serve fails the whole request. So a field that is only
// declared is a last resort, and one that may be a subfield or the hidden `id` is none.
bool is_candidate(const Field& field, const FieldUse* use, const Schema& schema, bool is_wide) {
  if (field.type == FieldType::text || !field.is_listable) return false;
  if (use && use->is_aggregated) return true;
  if (!is_aggregated_by_name(field.name)) return false;
  return notes_of(schema).is_discovered || (is_wide && !has(field.name, ".") && field.name != "id");
}

Trial trial_of(const FieldUses& uses, const Schema& schema, bool is_wide) {
  Candidates candidates;
  for (const auto& [name, field] : schema.fields()) {
    const FieldUse* use = find_use(uses, field);
    if (is_candidate(field, use, schema, is_wide)) candidates.add(field, witness_rank(field, use));
  }
  Trial trial{.most_buckets = is_wide ? longest_witness : usual_witness};
  std::size_t keywords_left = is_wide ? 12 : usual_keywords;
  std::size_t numbers_left = is_wide ? 4 : 1;
  for (const Field* field : candidates.in_order()) {
    std::size_t& left = field->is_numeric() ? numbers_left : keywords_left;
    if (left == 0) continue;
    --left;
    trial.fields.push_back(field);
  }
  return trial;
}

Trial wide_trial(const FieldUses& uses, const Schema& schema) {
  return trial_of(uses, schema, true);
}

// Of the call's own fields. It goes by their names, which are all that a guess knows of them.
Trial own_trial(const FieldUses& uses) {
  Candidates candidates;
  for (const FieldUse& use : uses) {
    const Field& field = *use.field;
    if (!use.is_aggregated) continue;
    candidates.add(field,
                   rank_of({field.is_numeric(), has(field.name, "."), field.name.ends_with("id")}));
  }
  std::vector<const Field*> fields = candidates.in_order();
  const bool is_lone = fields.size() == 1;
  fields.resize(std::min(fields.size(), usual_keywords));
  return {fields, is_lone ? lone_witness : usual_witness, is_lone && fields[0]->is_numeric()};
}

Trial usual_trial(const FieldUses& uses, const Schema& schema) {
  const Field* known = schema.find(canonical_name(notes_of(schema).witness));
  if (known && known->type != FieldType::text) return {{known}, longest_witness};
  return trial_of(uses, schema, false);
}

// No keys are asked for, as they might be identifiers. The alias tells the reader of the reply that
// this is no ordinary bucket list.
void add_trial(std::string_view alias, std::span<const Field* const> fields, Query& query) {
  std::string selection = "aggregations{";
  for (const Field* field : fields) {
    selection += aggregation_name(field->name);
    selection += field->is_numeric() ? "{stats{count}}" : "{...sizes}";
  }
  query.search(alias, selection + '}');
}

void define_sizes(const Trial& trial, Query& query) {
  if (std::ranges::all_of(trial.fields, &Field::is_numeric)) return;
  query.define(concat({"fragment sizes on Aggregations{sizes:buckets(max:",
                       format_count(trial.most_buckets), "){doc_count}}"}));
}

// Weighs what the fields of a trial say about the records that aggregations cover.
class Evidence {
 public:
  Evidence(const Trial& trial, const Results& results)
      : most_buckets_(trial.most_buckets),
        records_(results.count(trial.is_lone_number ? holders_alias : all_records)),
        masking_(results.masking()) {}

  void add(const Field& field, Value aggregations) {
    const Value found = aggregations[aggregation_name(field.name)];
    Count sum = read_count(found["stats"]["count"]);
    std::size_t buckets = 0;
    for (const Value bucket : found["sizes"]) {
      sum = sum_of(sum, read_count(bucket["doc_count"]));
      ++buckets;
    }
    if (masking_ && !masked_) masked_ = &field;
    const bool is_whole = found && buckets < most_buckets_;
    // A record may lack a number, or have no children, and then it is in no bucket.
    if (field.is_numeric() || field.has_children()) {
      if (is_whole && sum == records_) last_resort_ = &field;
      return;
    }
    has_better_ |= is_whole || most_buckets_ < longest_witness;
    if (!is_whole) return;
    falls_short_ |= sum < records_;
    if (sum == records_ && buckets < fewest_buckets_) {
      shortest_ = &field;
      fewest_buckets_ = buckets;
    }
  }

  const Field* witness() const {
    // Masked buckets need not add up, so they show no fault.
    if (masked_) return masked_;
    if (falls_short_) return nullptr;
    return has_better_ ? shortest_ : last_resort_;
  }

 private:
  Count read_count(Value count) {
    masking_.note_mask(count.text());
    return count.count().value_or(0);
  }

  std::size_t most_buckets_;
  std::optional<Count> records_;
  Masking masking_;
  const Field* masked_ = nullptr;
  const Field* shortest_ = nullptr;
  std::size_t fewest_buckets_ = SIZE_MAX;
  const Field* last_resort_ = nullptr;
  bool has_better_ = false;  // some field's buckets hold every record, or would in a longer list
  bool falls_short_ = false;
};

Failure advance_search(WitnessSearch state) {
  return ask_again_with([state](Schema& amended) { edit_notes(amended).witness_search = state; });
}

std::string search_alias(std::size_t i) { return concat({witness_alias, format_count(i)}); }

}  // namespace

bool add_witness(const FieldUses& uses, const Schema& schema, Query& query) {
  if (!needs_witness(uses, schema)) return false;
  const bool is_own = notes_of(schema).is_for_guess;
  const Trial trial = is_own ? own_trial(uses) : usual_trial(uses, schema);
  if (trial.fields.empty()) return false;
  add_trial(is_own ? own_witness_alias : witness_alias, trial.fields, query);
  define_sizes(trial, query);
  if (trial.is_lone_number) query.count(holders_alias, sqon_holders(*trial.fields[0]));
  return true;
}

MaybeFailure read_witness(const FieldUses& uses, const Schema& schema, const Results& results) {
  const bool is_own = results[own_witness_alias].type() != TokenType::absent;
  const Value tried = results[is_own ? own_witness_alias : witness_alias];
  if (tried.type() == TokenType::absent) return {};
  const Trial trial = is_own ? own_trial(uses) : usual_trial(uses, schema);
  Evidence evidence(trial, results);
  for (const Field* field : trial.fields) evidence.add(*field, tried);
  if (evidence.witness()) return {};
  // The node's other fields may do better.
  if (is_own) return advance_search(WitnessSearch::guessed_in_vain);

  const NodeNotes& notes = notes_of(schema);
  if (notes.witness_search == WitnessSearch::done && notes.witness.empty()) {
    return Failure({reason::unsupported,
                    "The node's facets do not add up to its total, so they are left out. It runs "
                    "Arranger 3.0, which calls getServerSideFilter for facets without the user's "
                    "context: its operator must upgrade it."});
  }
  return advance_search(WitnessSearch::due);
}

bool awaits_witness(const FieldUses& uses, const Schema& schema) {
  return notes_of(schema).witness_search == WitnessSearch::due && needs_witness(uses, schema);
}

// A search for each field, so that one that cannot be aggregated spoils no other.
void add_witness_search(const FieldUses& uses, const Schema& schema, Query& query) {
  const Trial trial = wide_trial(uses, schema);
  for (std::size_t i = 0; i < trial.fields.size(); ++i) {
    add_trial(search_alias(i), std::span(trial.fields).subspan(i, 1), query);
  }
  define_sizes(trial, query);
  query.count(all_records);
}

Failure read_witness_search(const FieldUses& uses, const Schema& schema, const Results& results) {
  const Trial trial = wide_trial(uses, schema);
  Evidence evidence(trial, results);
  for (std::size_t i = 0; i < trial.fields.size(); ++i) {
    evidence.add(*trial.fields[i], results[search_alias(i)]);
  }
  const Field* found = evidence.witness();
  return ask_again_with([name = found ? found->name : std::string()](Schema& amended) {
    edit_notes(amended).witness_search = WitnessSearch::done;
    edit_notes(amended).witness = name;
  });
}

}  // namespace crosstally::arranger
