#include "crosstally/kinds/arranger/count_query.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"
#include "crosstally/kinds/arranger/checks.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/served.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::arranger {
namespace {

// One `hits` or `aggregations` field of a query.
struct Selection {
  struct Member {
    std::size_t probe;
    std::size_t mark;  // a hash of its field and measure
  };
  std::string alias;  // empty if it needs none
  bool is_count = false;
  std::vector<Member> members;

  std::string_view field() const { return is_count ? "hits" : "aggregations"; }
};

// Arranger gives one result for each field within a selection, whatever its aliases, so a second
// list or histogram of a field needs a selection of its own.
bool can_join(const Selection& selection, const Scope& own, const Probe& probe, std::size_t mark) {
  if (selection.is_count) return false;
  return (&own == probe.scope.get() || own.fingerprint == probe.scope->fingerprint) &&
         std::ranges::find(selection.members, mark, &Selection::Member::mark) ==
             selection.members.end();
}

std::vector<Selection> select(std::span<const Probe> probes) {
  std::vector<Selection> selections;
  selections.reserve(2);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    if (probe.hits || !probe.entity_id.empty()) continue;
    const std::size_t mark =
        std::hash<std::string>()(probe.field) + static_cast<std::size_t>(probe.measure);
    const auto found =
        probe.measure == Measure::count
            ? selections.end()
            : std::find_if(selections.begin(), selections.end(), [&](const Selection& each) {
                return can_join(each, *probes[each.members[0].probe].scope, probe, mark);
              });
    Selection& selection = found == selections.end() ? selections.emplace_back() : *found;
    selection.is_count = probe.measure == Measure::count;
    selection.members.push_back({i, mark});
  }
  return selections;
}

// Names as many selections as one query can hold, and says how many. The first `hits` and the
// first `aggregations` need no alias.
std::size_t name_selections(std::span<Selection> selections, std::size_t most_aliases = SIZE_MAX) {
  std::size_t aliases = 0;
  std::array<bool, 2> is_taken{};
  for (std::size_t i = 0; i < selections.size(); ++i) {
    Selection& selection = selections[i];
    if (!std::exchange(is_taken[selection.is_count ? 1 : 0], true)) continue;
    if (++aliases > most_aliases) return i;
    selection.alias = "s" + format_count(i);
  }
  return selections.size();
}

void write_aggregation(const Probe& probe, const Schema& schema, std::string& query) {
  query += aggregation_name(probe.field);
  if (probe.measure == Measure::stats) {
    query += "{stats{count min max sum}}";
  } else if (probe.measure == Measure::histogram) {
    query += concat(
        {"{histogram(interval:", format_number(probe.interval), "){buckets{key doc_count}}}"});
  } else {
    // A boolean's key is 1 or 0. Its label costs bytes, so other fields go without.
    const Field& field = *schema.find(canonical_name(probe.field));
    const bool may_be_boolean =
        field.type == FieldType::boolean || field.guessed || notes_of(schema).is_for_guess;
    query += "{buckets";
    if (probe.limit > 0) query += concat({"(max:", format_count(probe.limit), ")"});
    query += may_be_boolean ? "{key key_as_string doc_count}}" : "{key doc_count}}";
  }
}

// Arranger does not say whether it cut a list, nor what its shards cut before it.
void note_cut(const Probe& probe, const Field& field, Answer& answer) {
  const std::size_t limit = probe.limit > 0 ? probe.limit : bucket_cap;
  if (answer.buckets.size() < limit) return;
  std::size_t values = 0;
  for (const Bucket bucket : answer.buckets) {
    // Only the last can be the missing bucket; an earlier namesake is a stored value.
    if (values + 1 < answer.buckets.size() || bucket.key != missing_key) ++values;
  }
  if (values < limit) return;
  // The default `shard_size` of OpenSearch and Elasticsearch, which Arranger leaves alone.
  answer.listed_by_each_shard = limit + limit / 2 + 10;
  if (!field.has_children()) return;
  // Such a list is cut by its counts of children, which the reply does not show.
  answer.undercount = limits::count;
  answer.unlisted_at_most = limits::count;
}

// A served node has one shard, and cuts a list only where it is asked to.
void note_served_cut(const Probe& probe, Answer& answer) {
  std::size_t values = 0;
  for (const Bucket bucket : answer.buckets) {
    if (bucket.key == missing_key) continue;
    ++values;
    if (values == probe.limit) answer.unlisted_at_most = bucket.count;
  }
}

// A record whose only value was too long to index is in the missing bucket, though it has one.
void note_skipped_values(const Field& field, Answer& answer) {
  const LongValues long_values = notes_of(field).long_values;
  if (long_values == LongValues::indexed) return;
  BucketList values;
  Count missing = 0;
  for (const Bucket bucket : answer.buckets) {
    if (bucket.key == missing_key) {
      missing = sum_of(missing, bucket.count);
    } else {
      values.add(bucket.key, bucket.count);
    }
  }
  if (missing == 0 && long_values == LongValues::may_be_skipped) return;
  answer.buckets = std::move(values);
  answer.has_unindexed_values = true;
  answer.undercount = std::max(answer.undercount, missing);
  answer.unlisted_at_most = limits::count;
}

// A `scaled_float` comes back through a multiplication, as 0.7000000000000001 for 0.7.
double without_last_digits(double number) {
  const auto is_close = [&](double decimal) {
    return std::abs(decimal - number) <= std::abs(number) * 0x1p-51;
  };
  return number == std::floor(number) ? number : shortest_decimal(number, is_close);
}

MaybeProblem read_answer(const Probe& probe, const Schema& schema, Document& document,
                         Members& selected, Answer& answer) {
  if (probe.measure == Measure::count) {
    const auto total = document.take_count(selected["total"]);
    answer.count = total.value_or(0);
    return total ? MaybeProblem() : wrong_shape("a whole number in hits.total");
  }
  const Field& described = *schema.find(canonical_name(probe.field));
  const Value field = selected[aggregation_name(probe.field)];
  if (probe.measure == Measure::stats) {
    const auto stats = read_stats(document, field["stats"], described);
    if (!stats) return wrong_shape(concat({"the stats of ", quote(probe.field)}));
    answer.stats = *stats;
    if (notes_of(described).is_scaled) {
      answer.stats.min = without_last_digits(stats->min);
      answer.stats.max = without_last_digits(stats->max);
    }
    return {};
  }
  const bool is_terms = probe.measure == Measure::terms;
  auto buckets = document.take_buckets((is_terms ? field : field["histogram"])["buckets"]);
  if (!buckets) {
    return wrong_shape(
        concat({"buckets of ", quote(probe.field), " with a key and a whole count"}));
  }
  answer.buckets = std::move(*buckets);
  if (!is_terms) return {};
  if (is_served(schema)) {
    note_served_cut(probe, answer);
    return {};
  }
  note_cut(probe, described, answer);
  note_skipped_values(described, answer);
  return {};
}

}  // namespace

std::vector<Call> group_counts(std::span<const Probe> probes, const Schema& schema) {
  const std::size_t most_aliases =
      std::max(notes_of(schema).most_aliases, check_aliases) - check_aliases;
  std::vector<Selection> selections = select(probes);
  std::vector<Call> calls;
  for (std::span<Selection> rest = selections; !rest.empty();) {
    const std::size_t taken = name_selections(rest, most_aliases);
    Call& call = calls.emplace_back();
    for (const Selection& selection : rest.first(taken)) {
      for (const auto [probe, mark] : selection.members) call.probes.push_back(probe);
    }
    rest = rest.subspan(taken);
  }
  return calls;
}

MaybeProblem write_counts(std::span<const Probe> probes, const Schema& schema, Query& query) {
  std::vector<Selection> selections = select(probes);
  name_selections(selections);
  std::map<std::string_view, std::string> variables;  // by the fingerprint of their scope
  for (const Selection& selection : selections) {
    const Scope& scope = *probes[selection.members[0].probe].scope;
    const std::size_t known = variables.size();
    std::string& variable = variables[scope.fingerprint];
    if (variable.empty()) {
      auto sqon = write_sqon(scope.filter, schema);
      if (!sqon) return sqon.error();
      variable =
          query.filters(known == 0 ? "filters" : "filters" + format_count(known), std::move(*sqon));
    }
    std::string search = concat({selection.field(), "(filters:", variable});
    // Each facet's own clauses are already out of its scope, by our rule and not Arranger's.
    search += selection.is_count ? ",first:0){total" : ",aggregations_filter_themselves:true){";
    for (const auto [probe, mark] : selection.members) {
      if (!selection.is_count) write_aggregation(probes[probe], schema, search);
    }
    query.search(selection.alias, search + '}');
  }
  return {};
}

Decoded<std::vector<Answer>> read_counts(std::span<const Probe> probes, const Schema& schema,
                                         Document& document, Value data) {
  std::vector<Selection> selections = select(probes);
  name_selections(selections);
  std::vector<Answer> answers(probes.size());
  for (const Selection& selection : selections) {
    Members selected(data[selection.alias.empty() ? selection.field() : selection.alias]);
    for (const auto [i, mark] : selection.members) {
      if (auto problem = read_answer(probes[i], schema, document, selected, answers[i])) {
        return Failure(std::move(*problem));
      }
    }
  }
  return answers;
}

}  // namespace crosstally::arranger
