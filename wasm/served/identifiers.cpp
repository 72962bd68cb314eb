#include "crosstally/served/identifiers.hpp"

#include <array>

#include "crosstally/local/answer.hpp"

namespace crosstally::served {
namespace {

constexpr auto person_words = std::to_array<std::string_view>(
    {"case", "donor", "individual", "participant", "patient", "person", "subject"});
constexpr auto id_words = std::to_array<std::string_view>(
    {"barcode", "email", "guid", "id", "identifier", "surname", "uuid"});
// These mean an id only after a word for a person.
constexpr auto weak_id_words =
    std::to_array<std::string_view>({"code", "key", "name", "no", "nr", "num", "number"});
constexpr auto person_id_words =
    std::to_array<std::string_view>({"eid", "mrn", "nhs", "pid", "ssn", "subjid", "usubjid"});
// Their ids are those of groups, which a network counts by.
constexpr auto group_words = std::to_array<std::string_view>(
    {"batch", "center", "centre", "clinic", "cohort", "concept", "drug", "gene", "hospital",
     "program", "project", "site", "trial"});

// A column with fewer values, or more rows for each, is rather a list of sites or studies.
constexpr std::size_t fewest_ids = 10;
constexpr std::size_t most_rows_of_id = 50;
constexpr std::size_t most_people_of_id = 5;

// The words of `donorID`, `Donor id` and `donor.id`, in lower case.
Strings words_of(std::string_view name) {
  Strings words(1);
  bool is_after_small = false;
  for (const char c : name) {
    const bool is_capital = c >= 'A' && c <= 'Z';
    if (!is_letter(c) || (is_capital && is_after_small)) words.emplace_back();
    if (is_letter(c)) words.back() += fold_case({&c, 1});
    is_after_small = is_letter(c) && !is_capital;
  }
  std::erase(words, "");
  return words;
}

// From the weakest sign to the strongest.
enum class Naming : std::uint8_t { other, id, person, person_id };

Naming naming_of(const Field& field) {
  const Strings words = words_of(field.name);
  if (words.empty() || field.type == FieldType::boolean || field.type == FieldType::date) {
    return Naming::other;
  }
  const std::string_view last = words.back();
  const auto is_person = [](std::string_view word) { return is_among(word, person_words); };
  const std::string_view before = words.size() > 1 ? std::string_view(words[words.size() - 2]) : "";
  const bool is_joined = last.ends_with("id") && is_person(last.substr(0, last.size() - 2));
  if (is_joined || is_among(last, person_id_words) ||
      (is_person(before) && (is_among(last, id_words) || is_among(last, weak_id_words)))) {
    return Naming::person_id;
  }
  if (is_person(last)) return Naming::person;
  const bool is_id = is_among(last, id_words) || (last == "name" && before.empty());
  return is_id && !is_among(before, group_words) ? Naming::id : Naming::other;
}

}  // namespace

std::string guess_person(local::Index& index, const Selection& all) {
  std::string best;
  Naming best_naming = Naming::other;
  std::size_t fewest = 0;
  for (const auto& [name, field] : index.catalog().fields()) {
    const Naming naming = naming_of(field);
    if (naming == Naming::other || naming < best_naming) continue;
    const std::size_t ids = count_entities(index.view(name).column, all);
    const bool is_plausible = naming == Naming::person_id ? ids > 0
                              : naming == Naming::person
                                  ? ids >= fewest_ids
                                  : ids >= fewest_ids && all.size() <= ids * most_rows_of_id;
    if (!is_plausible || (naming == best_naming && ids >= fewest)) continue;
    best = name;
    best_naming = naming;
    fewest = ids;
  }
  return best;
}

bool seems_identifier(local::FieldView view, const Selection& all, Count people) {
  return naming_of(view.field) != Naming::other &&
         count_entities(view.column, all) > std::max<Count>(fewest_ids, people / most_people_of_id);
}

}  // namespace crosstally::served
