#include "crosstally/kinds/arranger/examination.hpp"

#include "crosstally/kinds/arranger/checks.hpp"
#include "crosstally/kinds/arranger/guesses.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/regexps.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"
#include "crosstally/kinds/arranger/witness.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::arranger {
namespace {

using Examined = std::vector<const FieldUse*>;

std::string test_alias(std::string_view test, std::size_t field) {
  return concat({"check", test, format_count(field)});
}

Json as_root(Json clause) { return sqon_group("and", list_of(std::move(clause))); }

// The fields as they are after an examination. Each replaces the one in the schema.
Failure adopt(std::vector<Field> fields, bool has_plain_filters) {
  return ask_again_with([fields = std::move(fields), has_plain_filters](Schema& amended) {
    for (const Field& found : fields) {
      Field* field = amended.find_to_amend(canonical_name(found.name));
      if (field && field->type != FieldType::text) *field = found;
    }
    edit_notes(amended).has_plain_filters |= has_plain_filters;
  });
}

// Arranger aggregates `ca19-9` under the name `ca19_9`, which no record has, and says nothing.
bool has_doubtful_name(const FieldUse& use) {
  const Field& field = *use.field;
  return (use.is_listed || use.is_entity_id) && field.is_listable &&
         !is_aggregated_by_name(field.name) && !notes_of(field).is_name_tested;
}

// As many as one request can examine.
Examined doubted_fields(const FieldUses& uses, const Schema& schema) {
  Examined fields;
  std::size_t aliases = 2;
  for (const FieldUse& use : uses) {
    if (!notes_of(*use.field).is_doubted && !has_doubtful_name(use)) continue;
    aliases += 2 + (use.is_filtered ? 1 : 0) + (has_doubtful_name(use) ? 1 : 0);
    if (aliases > notes_of(schema).most_aliases && !fields.empty()) break;
    fields.push_back(&use);
  }
  return fields;
}

constexpr std::string_view skipped_records = "checkSkipped";

void add_field_tests(const Examined& fields, const Schema& schema, Query& query) {
  Strings keywords;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Field& field = *fields[i]->field;
    const Json has_value = sqon_holders(field);
    query.count(test_alias("Held", i), has_value);
    query.count(test_alias("Sorted", i), has_value, list_of(testing_order(field)));
    if (Json test = testing_clause(*fields[i], schema); !test.is_null()) {
      query.count(test_alias("Read", i), wherever_readable(list_of(std::move(test))));
    }
    if (has_doubtful_name(*fields[i])) {
      query.search(test_alias("Named", i),
                   concat({"aggregations{", aggregation_name(field.name), "{cardinality}}"}));
    }
    if (field.type == FieldType::keyword) keywords.push_back(field.name);
  }
  query.count(all_records);
  query.count(skipped_records, as_root(sqon_skipped(keywords)));
}

// Whether a refusal to sort says that no index has the field with the type that we took it for.
bool denies_type(std::string_view message) {
  return has(message, "fielddata=true") || has(message, "No mapping found") ||
         has(message, "on number based fields");
}

bool is_lower(const Results& results, std::string_view alias, std::string_view than) {
  const auto count = results.count(alias);
  return count && count < results.count(than);
}

Failure read_field_tests(const Examined& fields, const Schema& schema, const Results& results) {
  const bool has_skipped = results.count(skipped_records).value_or(0) > 0;
  std::vector<Field> found;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Field& field = found.emplace_back(*fields[i]->field);
    FieldNotes& notes = edit_notes(field);
    notes.is_doubted = false;
    ++notes.examinations;
    if (has_skipped && field.type == FieldType::keyword) notes.long_values = LongValues::skipped;

    const std::string held = test_alias("Held", i);
    if (has_doubtful_name(*fields[i])) {
      notes.is_name_tested = true;
      const Value listed = results[test_alias("Named", i)][aggregation_name(field.name)];
      field.is_listable = listed["cardinality"].count() != 0 || results.count(held) == 0;
    }
    const std::string sorted = test_alias("Sorted", i);
    const std::string_view refusal = results.error(sorted).value_or("");
    // The node itself named the type, so it has changed since. A rejection has it asked again.
    if (denies_type(refusal) && notes_of(schema).is_discovered && !field.guessed) {
      return rejection(refusal);
    }
    if (denies_type(refusal) || is_lower(results, sorted, held) ||
        is_lower(results, test_alias("Read", i), all_records)) {
      set_aside(field);
    }
  }
  return adopt(std::move(found), results.error(skipped_records).has_value());
}

Examined doubted_spellings(const FieldUses& uses, const Schema& schema) {
  Examined fields;
  for (const FieldUse& use : uses) {
    if (notes_of(*use.field).spelling != Spelling::doubted) continue;
    if (selected_by_other_spelling(use, schema).is_null()) continue;
    if (2 * (fields.size() + 1) > notes_of(schema).most_aliases && !fields.empty()) break;
    fields.push_back(&use);
  }
  return fields;
}

void add_spelling_tests(const Examined& fields, const Schema& schema, Query& query) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    query.count(test_alias("Respelled", i), selected_by_other_spelling(*fields[i], schema));
    // A server that takes no expressions seems to respell every value.
    query.count(test_alias("Regexp", i),
                as_root(sqon_clause("in", fields[i]->field->name, list_of(any_value_regexp()))));
  }
}

Failure read_spelling_tests(const Examined& fields, const Results& results) {
  std::vector<Field> found;
  bool has_plain_filters = false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto respelled = results.count(test_alias("Respelled", i));
    const bool takes_regexps = respelled && results.count(test_alias("Regexp", i)).value_or(0) > 0;
    has_plain_filters |= respelled != 0 && !takes_regexps;
    edit_notes(found.emplace_back(*fields[i]->field)).spelling =
        respelled != 0 && takes_regexps ? Spelling::normalized : Spelling::as_written;
  }
  return adopt(std::move(found), has_plain_filters);
}

// No version says which it is, and introspection may be off. But each refuses this query in its own
// words, as the type came after 3.0.
constexpr std::string_view version_query = R"({"query":"query($ranges:RangesArg){__typename}"})";

Failure read_version(const Results& results) {
  const std::string_view message = results.errors().first()["message"].text();
  const Version version = has(message, "is never used") ? Version::later : Version::three_zero;
  return ask_again_with([version](Schema& amended) {
    if (notes_of(amended).version == Version::unknown) edit_notes(amended).version = version;
  });
}

}  // namespace

Examination examination_due(const FieldUses& uses, const Schema& schema) {
  if (!doubted_fields(uses, schema).empty()) return Examination::fields;
  if (!doubted_spellings(uses, schema).empty()) return Examination::spelling;
  if (!awaits_witness(uses, schema)) return Examination::none;
  return notes_of(schema).version == Version::unknown ? Examination::version : Examination::witness;
}

void write_examination(Examination examination, const FieldUses& uses, const Schema& schema,
                       std::string_view document_type, Call& call) {
  Query query(schema, document_type);
  switch (examination) {
    case Examination::none: return;
    case Examination::version:
      call.body = version_query;
      call.searches = 1;
      return;
    case Examination::fields: add_field_tests(doubted_fields(uses, schema), schema, query); break;
    case Examination::spelling:
      add_spelling_tests(doubted_spellings(uses, schema), schema, query);
      break;
    case Examination::witness: add_witness_search(uses, schema, query); break;
  }
  query.write_to(call);
}

Failure read_examination(Examination examination, const FieldUses& uses, const Schema& schema,
                         const Results& results) {
  if (examination == Examination::version) return read_version(results);
  if (const auto error = results.error(all_records)) return rejection(*error);
  if (examination == Examination::witness) return read_witness_search(uses, schema, results);
  return examination == Examination::fields
             ? read_field_tests(doubted_fields(uses, schema), schema, results)
             : read_spelling_tests(doubted_spellings(uses, schema), results);
}

}  // namespace crosstally::arranger
