// One clause, in the values and type that one node stores.
#include <set>

#include "crosstally/base/sort.hpp"
#include "crosstally/filter/loose.hpp"
#include "crosstally/translate/localize.hpp"
#include "crosstally/translate/stored_numbers.hpp"

namespace crosstally {
namespace {

using Localized = Result<std::optional<Filter>>;

Localized lacking() { return std::optional<Filter>(); }
Localized found(Filter filter) { return std::optional(std::move(filter)); }

Filter stored_terms(Strings values, const NodeField& target) {
  if (target.is_stored_as_number()) return stored_numbers(values, target);
  return values.empty() ? nothing() : leaf(Op::terms, target.field->name, std::move(values));
}

// The records with a stored value that matches one of these codes' spellings.
Filter spelt_as(const Strings& spellings, const NodeField& target) {
  if (spellings.empty() || !target.mapping->is_loose() || target.is_stored_as_number()) {
    return stored_terms(spellings, target);
  }
  if (target.can_match_loosely) return leaf(Op::loose_terms, target.field->name, spellings);
  Strings all;
  for (const std::string& spelling : spellings) {
    std::ranges::move(usual_spellings(spelling), std::back_inserter(all));
  }
  return stored_terms(std::move(all), target);
}

template <class Test>
Strings spellings_where(const NodeField& target, Test is_wanted) {
  Strings spellings;
  if (!target.mapping) return spellings;
  for (const auto& [key, code] : target.mapping->codes()) {
    if (is_wanted(code)) spellings.push_back(code.spelling);
  }
  return spellings;
}

bool is_loose(const Filter& clause) {
  return clause.op == Op::loose_terms || clause.op == Op::other_than;
}

// The clause with its values sorted, and as the dictionary spells them or in their loose form.
Filter respelt(Filter clause, const NodeField& target) {
  if (is_loose(clause)) {
    for (std::string& value : clause.values) value = loose_form(value);
    sort_unique(clause.values);
  }
  if (clause.op != Op::terms) return clause;
  for (std::string& value : clause.values) {
    const Code* listed = target.entry ? target.entry->mapping.find(value) : nullptr;
    if (listed && listed->value) value = *listed->value;
  }
  sort_unique(clause.values);
  return clause;
}

// The clause is `respelt`.
bool accepts(const Filter& clause, const std::optional<std::string>& value) {
  if (!value) return false;
  if (clause.op == Op::terms) return std::ranges::binary_search(clause.values, *value);
  if (is_loose(clause)) {
    const bool is_listed = std::ranges::binary_search(clause.values, loose_form(*value));
    return is_listed == (clause.op == Op::loose_terms);
  }
  if (clause.op == Op::pattern) return matches_glob(clause.values[0], *value);
  if (clause.op == Op::glob) return matches_glob(fold_case(clause.values[0]), fold_case(*value));
  const auto& lower = clause.lower;
  const auto& upper = clause.upper;
  return (!lower || *value > lower->text || (lower->inclusive && *value == lower->text)) &&
         (!upper || *value < upper->text || (upper->inclusive && *value == upper->text));
}

// Nothing when the clause is to be read as a comparison of text.
std::optional<Localized> numeric_range(const Filter& clause, const NodeField& target) {
  auto type = target.network.numeric();
  if (!type) return {};
  const bool is_stored_so = target.mapped_type() == *type;
  if (target.network.is_guessed() && unreadable_bound(clause, *type)) type = FieldType::date;
  if (const Bound* bound = unreadable_bound(clause, *type)) {
    if (!target.network.is_numeric()) return {};
    return Problem{reason::invalid_request,
                   concat({quote(bound->text), " cannot be a bound on ", quote(clause.field),
                           type == FieldType::date ? ": write a date such as 2024-01-31."
                                                   : ": write a number."})};
  }
  if (!is_stored_so) return lacking();
  return found(in_range(clause, *type, target));
}

// As text, "4" would pass `gte 30` and "100" would not.
MaybeProblem check_text_bounds(const Filter& clause) {
  for (const auto* bound : {&clause.lower, &clause.upper}) {
    if (!*bound || (*bound)->literal || !parse_number((*bound)->text)) continue;
    return Problem{reason::unsupported,
                   concat({"The node does not hold ", quote(clause.field),
                           " as numbers, so it cannot compare it with ", (*bound)->text,
                           ". Store it as a number. To compare as text, write the bound as a "
                           "string and add literal: true."})};
  }
  return {};
}

Filter on_booleans(const Filter& clause, const NodeField& target) {
  Strings values = {"false", "true"};
  std::erase_if(
      values, [&](const std::string& value) { return !accepts(clause, target.to_network(value)); });
  return stored_terms(std::move(values), target);
}

template <class Test>
Filter in_bands(const NodeField& target, Test is_wanted) {
  std::vector<Filter> choices;
  for (const Band& band : target.entry->bands) {
    if (!is_wanted(band)) continue;
    Filter range{.op = Op::range};
    if (band.from) range.lower = number_bound(*band.from, true);
    if (band.to) range.upper = number_bound(*band.to, false);
    choices.push_back(in_range(range, FieldType::number, target));
  }
  return combine(Op::any_of, std::move(choices));
}

// Whether a clause, sent as it is, may take in a value that matches the code.
bool may_take_in(const Filter& clause, const Code& code, const NodeField& target) {
  if (!target.mapping->is_loose() || is_loose(clause)) return accepts(clause, code.spelling);
  if (clause.op == Op::range) return true;
  const std::string glob = loose_form(clause.values[0]);
  const std::string bare = loose_form(code.spelling);
  return std::ranges::any_of(Strings{bare, ' ' + bare, bare + ' ', ' ' + bare + ' '},
                             [&](const std::string& value) { return matches_glob(glob, value); });
}

// Any clause but terms, on the text that matches no code.
Localized on_uncoded_text(Filter clause, const NodeField& target) {
  if (is_loose(clause) && !target.can_match_loosely) return lacking();
  if (clause.op == Op::other_than && !(target.can_find_others && fit_one_regexp(clause.values))) {
    return lacking();
  }
  const Strings unwanted = spellings_where(target, [&](const Code& code) {
    return !accepts(clause, code.value) && may_take_in(clause, code, target);
  });
  if (!unwanted.empty() && !target.is_single_valued) {
    return Problem{reason::unsupported,
                   concat({"The filter on ", quote(clause.field), " could match the node's own ",
                           quote(unwanted[0]),
                           ", which stands for something else. List the values instead, or name "
                           "the field in the node's singleValued."})};
  }
  clause.field = target.field->name;
  if (clause.lower) clause.lower->number.reset();
  if (clause.upper) clause.upper->number.reset();
  return found(both(std::move(clause), negate(spelt_as(unwanted, target))));
}

Localized on_values(Filter clause, const NodeField& target) {
  // `between` sorted its ends before it was known that these are text: "10" comes before "9".
  if (clause.lower && clause.upper && clause.lower->text > clause.upper->text) {
    std::swap(clause.lower->text, clause.upper->text);
  }
  if (target.type == FieldType::boolean) return found(on_booleans(clause, target));
  if (target.is_banded) {
    return found(in_bands(target, [&](const Band& band) { return accepts(clause, band.key); }));
  }
  if (target.is_stored_as_number() && !target.renames) {
    return clause.op == Op::terms ? found(equal_to(clause.values, target)) : lacking();
  }

  Filter coded = spelt_as(
      spellings_where(target, [&](const Code& code) { return accepts(clause, code.value); }),
      target);
  if (clause.op == Op::terms) {
    std::erase_if(clause.values, [&](const std::string& value) { return target.code_of(value); });
    Filter uncoded = stored_terms(std::move(clause.values), target);
    if (coded.op != Op::terms || uncoded.op != Op::terms) {
      return found(either(std::move(coded), std::move(uncoded)));
    }
    std::ranges::move(uncoded.values, std::back_inserter(coded.values));
    return found(std::move(coded));
  }
  if (target.is_stored_as_number()) return found(std::move(coded));
  auto uncoded = on_uncoded_text(std::move(clause), target);
  if (!uncoded || !*uncoded) return uncoded;
  return found(either(std::move(coded), uncoded->value_or(nothing())));
}

// The records with a value besides the codes for no value.
Filter holds_real_value(const NodeField& target) {
  if (target.is_stored_as_number()) return outside_spans(target.missing_spans(), target);
  if (target.type == FieldType::boolean) return on_booleans(leaf(Op::glob, "", {"*"}), target);
  const Strings codes = target.mapping->missing();
  if (target.can_find_others && fit_one_regexp(codes)) {
    return leaf(Op::other_than, target.field->name, codes);
  }
  // This overlooks only a value that no code names, in a list that also holds one of those codes.
  return spelt_as(spellings_where(target, [](const Code& code) { return code.value; }), target);
}

Filter missing_values(const NodeField& target) {
  if (target.is_banded) return negate(in_bands(target, [](const Band&) { return true; }));
  Filter missing = leaf(Op::missing, target.field->name);
  // Some pipelines store the sentinel itself, and those records land in the same bucket.
  if (target.type == FieldType::keyword && !target.field->guessed) {
    missing = either(std::move(missing), stored_terms({std::string(missing_key)}, target));
  }
  if (!target.has_missing_codes()) return missing;
  Filter coded = holds_missing_code(target);
  if (!target.is_single_valued) coded = both(std::move(coded), negate(holds_real_value(target)));
  return either(std::move(missing), std::move(coded));
}

// The records with a stored number that no code names.
Filter holds_uncoded_number(const NodeField& target) {
  if (target.is_banded) return nothing();
  std::vector<DateSpan> spans = target.missing_spans();
  for (const auto& [key, code] : target.mapping->codes()) {
    const auto number = parse_number(code.spelling);
    if (number && format_number(*number) == code.spelling) spans.push_back({*number, *number});
  }
  if (spans.empty()) return negate(leaf(Op::missing, target.field->name));
  heap_sort(spans, {}, &DateSpan::first);
  return outside_spans(spans, target);
}

}  // namespace

Filter holds_missing_code(const NodeField& target) {
  if (!target.has_missing_codes()) return nothing();
  if (target.is_stored_as_number()) return within_spans(target.missing_spans(), target);
  if (target.type != FieldType::boolean) return spelt_as(target.mapping->missing(), target);
  Strings values = {"false", "true"};
  std::erase_if(values, [&](const std::string& value) { return target.to_network(value); });
  return stored_terms(std::move(values), target);
}

Localized localize_leaf(const Filter& clause, const NodeField& target) {
  if (clause.op == Op::not_available) {
    const bool is_available = target.network.is_numeric() ? target.can_measure : target.can_list;
    return is_available ? found(nothing()) : lacking();
  }
  if (!target.field || !target.has_whole_values) return lacking();
  if (clause.op == Op::stored_set) return found(leaf(clause.op, target.field->name, clause.values));
  if (clause.op == Op::other_than && clause.values.empty())
    return found(holds_uncoded_number(target));
  if (clause.op == Op::range) {
    if (auto range = numeric_range(clause, target)) return std::move(*range);
    if (auto problem = check_text_bounds(clause)) return *problem;
  } else if (!target.can_list && target.mapped_type() != target.network.type() &&
             target.type != FieldType::boolean) {
    // This node's records are in the facet's not-available bucket, so no other selects them.
    return lacking();
  }
  if (clause.op == Op::missing) return found(missing_values(target));
  return on_values(respelt(clause, target), target);
}

}  // namespace crosstally
