#include "crosstally/kinds/arranger/entity_query.hpp"

#include "crosstally/kinds/arranger/checks.hpp"
#include "crosstally/kinds/arranger/count_query.hpp"
#include "crosstally/kinds/arranger/entity_filters.hpp"
#include "crosstally/kinds/arranger/guesses.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/one_child.hpp"
#include "crosstally/kinds/arranger/regexps.hpp"
#include "crosstally/kinds/arranger/served.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::arranger {
namespace {

// An index lists 65,535 buckets by default. More ids are counted in parts, by their last digit.
constexpr std::uint8_t most_id_parts = 5;
constexpr std::string_view overlap_alias = "checkOverlap";

const Field& id_of(const Probe& probe, const Schema& schema) {
  return *schema.find(canonical_name(probe.entity_id));
}

// The ids in the parts from `first` up to, but not including, `end`.
Json id_parts_clause(const Field& id, std::size_t first, std::size_t end) {
  std::string digits;
  for (char digit = '0'; digit <= '9'; ++digit) {
    const std::size_t part = static_cast<std::size_t>(digit - '0') % notes_of(id).id_parts;
    if (part >= first && part < end) digits += digit;
  }
  return sqon_clause("in", id.name, list_of(last_digit_regexp(digits)));
}

bool has_parts(const Field& id) { return notes_of(id).id_parts > 1; }

// In a list of ids, the others come along with one that a part selects, and so may count twice.
// This looks for such a list: within one child where Arranger narrows to it, or else in a whole
// record.
void add_overlap_check(const Field& id, const Schema& schema, Query& query) {
  const bool is_narrowed = !id.maybe_nested && id.name.rfind('.') == id.nested_path.size();
  const std::string_view pivot = is_narrowed ? schema.outermost_nested(id.nested_path) : "";
  const std::size_t parts = notes_of(id).id_parts;
  Json any = Json::array();
  for (std::size_t part = 1; part < parts; ++part) {
    Json sides = Json::array({id_parts_clause(id, 0, part), id_parts_clause(id, part, parts)});
    any.push_back(sqon_group("and", std::move(sides), pivot));
  }
  query.count(overlap_alias, sqon_group("or", std::move(any)));
}

std::string entity_alias(std::string_view bound, std::size_t probe, std::size_t part) {
  return concat({"ids", bound, format_count(probe), "_", format_count(part)});
}

// Arranger's `cardinality` is an estimate, and a served node makes no bucket of an id.
std::string_view distinct_count(const Schema& schema) {
  return is_served(schema) ? "cardinality" : "bucket_count";
}

void add_id_count(std::string_view bound, std::size_t probe, const Json& sqon, const Field& id,
                  const Schema& schema, Query& query) {
  const std::size_t parts = notes_of(id).id_parts;
  for (std::size_t part = 0; part < parts; ++part) {
    Json own = sqon;
    if (parts > 1) own["content"].push_back(id_parts_clause(id, part, part + 1));
    const std::string alias = entity_alias(bound, probe, part);
    query.search(alias, concat({"aggregations(filters:", query.filters(alias, std::move(own)),
                                ",aggregations_filter_themselves:true,include_missing:false){",
                                aggregation_name(id.name), "{", distinct_count(schema), "}}"}));
  }
}

Failure split_further(const Field& id, std::string_view message) {
  const std::uint8_t parts = notes_of(id).id_parts;
  if (parts == most_id_parts) {
    return Problem{reason::too_large, concat({"The node has more values of ", quote(id.name),
                                              " than it can count: its "
                                              "operator may raise search.max_buckets. ",
                                              message})};
  }
  const std::uint8_t more = parts == 1 ? 2 : most_id_parts;
  return ask_again_with([name = canonical_name(id.name), more](Schema& amended) {
    Field* field = amended.find_to_amend(name);
    if (field) edit_notes(*field).id_parts = std::max(notes_of(*field).id_parts, more);
  });
}

struct IdCount {
  Count at_least = 0;
  Count at_most = 0;
};

// `at_least` is as the node shows it. `masking` learns from a count that is plainly masked.
Decoded<IdCount> read_id_count(std::string_view bound, std::size_t probe, const Field& id,
                               const Schema& schema, const Results& results, Masking& masking) {
  IdCount ids;
  for (std::size_t part = 0; part < notes_of(id).id_parts; ++part) {
    const std::string alias = entity_alias(bound, probe, part);
    if (const auto error = results.error(alias)) return split_further(id, *error);
    const Value shown = results[alias][aggregation_name(id.name)][distinct_count(schema)];
    const auto count = masking.note_mask(shown.text()) ? 0 : shown.count();
    if (!count)
      return wrong_shape(concat({"the ", distinct_count(schema), " of ", quote(id.name)}));
    if (*count >= bucket_cap && !is_served(schema)) return split_further(id, {});
    ids.at_least = std::max(ids.at_least, *count);
    ids.at_most = sum_of(ids.at_most, has_parts(id) ? masking.bounds_of(*count).most : *count);
  }
  const bool are_parts_apart = !masking && results.count(overlap_alias) == 0;
  if (are_parts_apart) ids.at_least = ids.at_most;
  return ids;
}

}  // namespace

void group_entity_counts(std::span<const Probe> probes, const Schema& schema,
                         std::vector<Call>& calls) {
  const std::size_t first_call = calls.size();
  std::size_t aliases = 0;
  bool proves_one_child = false;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (probes[i].entity_id.empty()) continue;
    const Field& id = id_of(probes[i], schema);
    auto filters = entity_filters(probes[i], schema);
    const bool needs_proof = filters && filters->needs_one_child;
    const bool takes_two = filters && !(filters->at_least.is_null() && filters->rest.is_null());
    const std::size_t own = takes_two ? 2 : notes_of(id).id_parts;
    const std::size_t checks = check_aliases + (has_parts(id) ? 1 : 0) +
                               (proves_one_child || needs_proof ? one_child_aliases : 0);
    if (calls.size() == first_call || aliases + own + checks > notes_of(schema).most_aliases ||
        probes[calls.back().probes[0]].entity_id != probes[i].entity_id) {
      calls.emplace_back();
      aliases = 0;
      proves_one_child = false;
    }
    calls.back().probes.push_back(i);
    aliases += own;
    proves_one_child |= needs_proof;
  }
}

MaybeProblem write_entity_counts(std::span<const Probe> probes, const Schema& schema,
                                 Query& query) {
  const Field& id = id_of(probes[0], schema);
  if ((id.is_numeric() && !is_served(schema)) || !id.is_listable) {
    return Problem{reason::unsupported,
                   concat({"Arranger cannot count the distinct values of ", quote(id.name),
                           ": an entity's id must be a keyword whose name GraphQL can spell."})};
  }
  bool needs_proof = false;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    auto filters = entity_filters(probes[i], schema);
    if (!filters) return filters.error();
    add_id_count("AtMost", i, filters->at_most, id, schema, query);
    if (!filters->at_least.is_null())
      add_id_count("AtLeast", i, filters->at_least, id, schema, query);
    if (!filters->rest.is_null()) add_id_count("Rest", i, filters->rest, id, schema, query);
    needs_proof |= filters->needs_one_child;
  }
  if (needs_proof) add_one_child_proof(id, schema, query);
  if (has_parts(id)) add_overlap_check(id, schema, query);
  return {};
}

Decoded<std::vector<Answer>> read_entity_counts(std::span<const Probe> probes, const Schema& schema,
                                                const Results& results) {
  const Field& id = id_of(probes[0], schema);
  std::vector<Answer> answers(probes.size());
  for (std::size_t i = 0; i < probes.size(); ++i) {
    auto filters = entity_filters(probes[i], schema);
    if (!filters) return Failure(filters.error());
    Answer& answer = answers[i];
    answer.masking = results.masking();
    auto ids = read_id_count("AtMost", i, id, schema, results, answer.masking);
    if (!ids) return std::move(ids.error());
    if (filters->needs_one_child) {
      auto sharing = read_one_child_proof(id, schema, results);
      if (!sharing) return std::move(sharing.error());
      ids->at_least -= std::min(ids->at_least, *sharing);
      if (filters->may_miss_sharing) ids->at_most += *sharing;
    } else if (!filters->at_least.is_null()) {
      auto fewer = read_id_count("AtLeast", i, id, schema, results, answer.masking);
      if (!fewer) return std::move(fewer.error());
      ids->at_least = std::min(fewer->at_least, ids->at_most);
    } else if (!filters->rest.is_null()) {
      auto rest = read_id_count("Rest", i, id, schema, results, answer.masking);
      if (!rest) return std::move(rest.error());
      // An entity may be in both counts.
      ids->at_most = sum_of(ids->at_most, answer.masking.bounds_of(rest->at_most).most);
    } else if (!filters->is_exact) {
      ids->at_least = 0;
    }
    answer.count = ids->at_least;
    answer.has_unindexed_values = notes_of(id).long_values == LongValues::skipped;
    answer.undercount = answer.has_unindexed_values ? limits::count : ids->at_most - ids->at_least;
  }
  return answers;
}

// When the limit is passed only as the shards' lists are merged, Arranger's message has no reason.
bool may_be_too_many_ids(Value error) {
  const std::string_view message = error["message"].text();
  const bool lacks_reason = has(message, "search_phase_execution") && !has(message, "Reason");
  return alias_of(error).starts_with("ids") && (lacks_reason || has(message, "too_many_buckets"));
}

}  // namespace crosstally::arranger
