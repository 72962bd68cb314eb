#include "crosstally/kinds/arranger/checks.hpp"

#include "crosstally/kinds/arranger/guesses.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/regexps.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"
#include "crosstally/kinds/arranger/witness.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::arranger {
namespace {

constexpr std::string_view readable_records = "checkFields";
constexpr std::string_view respelled_records = "checkValues";

// A field that some index lacks cannot be sorted by, so only a field that was never examined is.
// One that was examined twice in vain is left alone, or a failing shard would keep us at it.
bool is_sort_checked(const FieldUse& use) { return notes_of(*use.field).examinations == 0; }
bool is_checked(const FieldUse& use) { return notes_of(*use.field).examinations < 2; }

// False if nothing needs the check.
bool add_field_check(const FieldUses& uses, const Schema& schema, Query& query) {
  Json order = Json::array();
  Json clauses = Json::array();
  Strings keywords;
  for (const FieldUse& use : uses) {
    if (!is_checked(use)) continue;
    if (Json test = testing_clause(use, schema); !test.is_null())
      clauses.push_back(std::move(test));
    if (!is_sort_checked(use)) continue;
    order.push_back(testing_order(*use.field));
    if (!use.field->is_numeric()) keywords.push_back(use.field->name);
  }
  if (order.empty() && clauses.empty()) return false;
  Json all = Json::array();
  if (!clauses.empty()) all.push_back(wherever_readable(std::move(clauses)));
  if (!keywords.empty() && !notes_of(schema).has_plain_filters) {
    all.push_back(sqon_group("not", list_of(sqon_skipped(keywords))));
  }
  query.count(readable_records, sqon_group("and", std::move(all)), std::move(order));
  return true;
}

void add_value_check(const FieldUses& uses, const Schema& schema, Query& query) {
  Json any = Json::array();
  for (const FieldUse& use : uses) {
    Json test = selected_by_other_spelling(use, schema);
    if (!test.is_null()) any.push_back(std::move(test));
  }
  if (!any.empty()) query.count(respelled_records, sqon_group("or", std::move(any)));
}

Failure doubt(std::vector<Field> fields, void (*mark)(FieldNotes&)) {
  return ask_again_with([fields = std::move(fields), mark](Schema& amended) {
    for (const Field& before : fields) {
      Field* field = amended.find_to_amend(canonical_name(before.name));
      // A reply that came late must not undo what has been learnt since.
      if (field && *field == before) mark(edit_notes(*field));
    }
  });
}

}  // namespace

void add_checks(const FieldUses& uses, const Schema& schema, Query& query) {
  const bool checks_fields = add_field_check(uses, schema, query);
  const bool has_witness = add_witness(uses, schema, query);
  if (checks_fields || has_witness) query.count(all_records);
  add_value_check(uses, schema, query);
}

MaybeFailure read_checks(const FieldUses& uses, const Schema& schema, const Results& results) {
  if (const auto error = results.error(all_records)) return rejection(*error);
  std::vector<Field> suspects;
  const auto readable = results.count(readable_records);
  if (results.error(readable_records) || (readable && readable < results.count(all_records))) {
    for (const FieldUse& use : uses) {
      if (is_checked(use)) suspects.push_back(*use.field);
    }
    return doubt(std::move(suspects), [](FieldNotes& notes) { notes.is_doubted = true; });
  }
  if (results.error(respelled_records) || results.count(respelled_records).value_or(0) > 0) {
    for (const FieldUse& use : uses) {
      if (!selected_by_other_spelling(use, schema).is_null()) suspects.push_back(*use.field);
    }
    return doubt(std::move(suspects),
                 [](FieldNotes& notes) { notes.spelling = Spelling::doubted; });
  }
  return read_witness(uses, schema, results);
}

Json testing_order(const Field& field) {
  Json key = json_object("fieldName", field.name);
  if (field.is_numeric()) key["mode"] = "sum";
  return key;
}

Json testing_clause(const FieldUse& use, const Schema& schema) {
  const Field& field = *use.field;
  if (!use.is_filtered) return {};
  // Another index may write its dates in another format,
  if (use.range && field.type == FieldType::date) {
    auto range = write_sqon(*use.range, schema);
    return range ? std::move(*range) : Json();
  }
  // hold a keyword as a number, or lack the nested parent.
  if (field.type == FieldType::keyword && !field.guessed) {
    return sqon_clause("in", field.name, list_of("x"));
  }
  return field.has_children() ? sqon_clause("in", field.name, list_of(missing_key)) : Json();
}

Json wherever_readable(Json clauses) {
  clauses.push_back(sqon_group("and", Json::array()));
  return sqon_group("or", std::move(clauses));
}

Json selected_by_other_spelling(const FieldUse& use, const Schema& schema) {
  const Field& field = *use.field;
  if (field.type != FieldType::keyword || notes_of(field).spelling == Spelling::normalized ||
      notes_of(schema).has_plain_filters) {
    return {};
  }
  // As many as one expression holds. One value that the index changes is enough to show it.
  Strings values;
  std::string regexp;
  for (const std::string& value : use.values) {
    const bool may_be_boolean = field.guessed && (value == "true" || value == "false");
    if (may_be_boolean || is_misread_as_special(value)) continue;
    values.push_back(value);
    Strings regexps = value_regexps(values, true);
    if (regexps.size() == 1 && regexps[0].size() < longest_regexp) {
      regexp = std::move(regexps[0]);
    } else {
      values.pop_back();
    }
  }
  if (values.empty()) return {};
  return sqon_group("and", Json::array({sqon_clause("in", field.name, values),
                                        sqon_clause("some-not-in", field.name, list_of(regexp))}));
}

}  // namespace crosstally::arranger
