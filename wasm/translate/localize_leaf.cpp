// One clause, in the values and type that one node stores.
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "crosstally/base/dates.hpp"
#include "crosstally/base/limits.hpp"
#include "crosstally/translate/localize.hpp"

namespace crosstally {
namespace {

using Localized = Result<std::optional<Filter>>;

Localized lacking() { return std::optional<Filter>(); }
Localized found(Filter filter) { return std::optional(std::move(filter)); }

struct Extent {
  double lowest;
  double highest;
};

// A node answers a number past these with an error, not with no matches.
Extent extent_of(Storage storage) {
  constexpr double any = std::numeric_limits<double>::max();
  constexpr double single = std::numeric_limits<float>::max();
  constexpr auto extents = std::to_array<Extent>({{-any, any},
                                                  {INT8_MIN, INT8_MAX},
                                                  {INT16_MIN, INT16_MAX},
                                                  {INT32_MIN, INT32_MAX},
                                                  {-0x1p63, 0x1p63 - 1024},
                                                  {-single, single},
                                                  {-any, any}});
  return extents[static_cast<std::size_t>(storage)];
}

// Digits past what a double holds are passed on as written.
bool is_long_integer(std::string_view text, double number) {
  return std::abs(number) > static_cast<double>(limits::count) && is_integer_text(text);
}

Filter terms_or_nothing(const Field& field, Strings values) {
  return values.empty() ? nothing() : leaf(Op::terms, field.name, std::move(values));
}

Filter closed_range(const Field& field, std::optional<double> lower, std::optional<double> upper) {
  if (lower && upper && *lower > *upper) return nothing();
  Filter range = leaf(Op::range, field.name);
  if (lower) range.lower = number_bound(*lower, true);
  if (upper) range.upper = number_bound(*upper, true);
  return range;
}

Filter typed_terms(const Strings& values, const NodeField& target) {
  const Field& field = *target.field;
  const Extent extent = extent_of(field.storage);
  Strings kept;
  std::vector<Filter> choices;
  for (const std::string& value : values) {
    const auto number = field.is_numeric() ? parse_number(value) : std::nullopt;
    if (target.type == FieldType::date || (field.guessed && field.is_numeric() && !number)) {
      if (const auto span = parse_date(value)) {
        choices.push_back(closed_range(field, span->first, span->last));
      }
    } else if (target.type == FieldType::number) {
      if (!number || (field.is_integral() && *number != std::floor(*number))) continue;
      const bool is_long = is_long_integer(value, *number);
      const double highest = field.storage == Storage::int64 && is_long ? 0x1p63 : extent.highest;
      if (*number < extent.lowest || *number > highest) continue;
      // Among keywords, "02" and "2" are different buckets.
      const std::string text = is_long ? value : format_number(*number);
      if (target.network.is_numeric() || text == value) kept.push_back(text);
    } else if (target.type != FieldType::boolean || value == "true" || value == "false") {
      kept.push_back(value);
    }
  }
  choices.push_back(terms_or_nothing(field, std::move(kept)));
  return combine(Op::any_of, std::move(choices));
}

std::optional<Bound> number_bound_for(const Field& field, const Bound& bound, double inward) {
  const double number = parse_number(bound.text).value_or(0);
  const Extent extent = extent_of(field.storage);
  const double clamped = std::clamp(number, extent.lowest, extent.highest);
  if (clamped != number) {
    const bool excludes_all = (number - clamped) * inward > 0;
    return excludes_all ? std::nullopt : std::optional(number_bound(clamped, true));
  }
  if (is_long_integer(bound.text, number)) return Bound{bound.text, number, bound.inclusive};
  if (!field.is_integral() || std::abs(number) >= static_cast<double>(limits::count)) {
    return number_bound(number, bound.inclusive);
  }
  double whole = std::ceil(number * inward) * inward;
  if (whole == number && !bound.inclusive) whole += inward;
  if (whole < extent.lowest || whole > extent.highest) return {};
  return number_bound(whole, true);
}

Filter number_range(const Filter& clause, const Field& field) {
  Filter range = leaf(Op::range, field.name);
  if (clause.lower) range.lower = number_bound_for(field, *clause.lower, 1);
  if (clause.upper) range.upper = number_bound_for(field, *clause.upper, -1);
  const bool excludes_all = (clause.lower && !range.lower) || (clause.upper && !range.upper);
  const bool is_crossed = range.lower && range.upper && range.lower->number > range.upper->number;
  return excludes_all || is_crossed ? nothing() : range;
}

std::optional<DateSpan> span_of(const Bound& bound) {
  return bound.number ? DateSpan{*bound.number, *bound.number} : parse_date(bound.text);
}

Filter date_range(const Filter& clause, const Field& field) {
  std::optional<double> lower;
  std::optional<double> upper;
  if (const auto span = clause.lower ? span_of(*clause.lower) : std::nullopt) {
    lower = clause.lower->inclusive ? std::ceil(span->first) : std::floor(span->last) + 1;
  }
  if (const auto span = clause.upper ? span_of(*clause.upper) : std::nullopt) {
    upper = clause.upper->inclusive ? std::floor(span->last) : std::ceil(span->first) - 1;
  }
  return closed_range(field, lower, upper);
}

// The bound that cannot be read as the type, if any.
const Bound* unreadable_bound(const Filter& clause, FieldType type) {
  for (const auto* bound : {&clause.lower, &clause.upper}) {
    if (!*bound) continue;
    const bool is_readable = type == FieldType::date ? span_of(**bound).has_value()
                                                     : parse_number((*bound)->text).has_value();
    if (!is_readable) return &**bound;
  }
  return nullptr;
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
  return found(type == FieldType::date ? date_range(clause, *target.field)
                                       : number_range(clause, *target.field));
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

// A clause on values, in the node's own values.
Localized on_stored_values(Filter clause, const NodeField& target) {
  if (clause.op == Op::terms) return found(typed_terms(clause.values, target));
  if (target.type == FieldType::boolean) {
    Strings values = {"false", "true"};
    std::erase_if(values, [&](const std::string& value) { return !accepts_text(clause, value); });
    return found(terms_or_nothing(*target.field, std::move(values)));
  }
  if (target.field->is_numeric()) return lacking();
  clause.field = target.field->name;
  // `between` sorted its ends before it was known that these are text: "10" comes before "9".
  if (clause.lower && clause.upper && !clause.lower->number &&
      clause.lower->text > clause.upper->text) {
    std::swap(clause.lower->text, clause.upper->text);
  }
  if (clause.lower) clause.lower->number.reset();
  if (clause.upper) clause.upper->number.reset();
  const bool is_crossed = clause.lower && clause.upper && clause.lower->text > clause.upper->text;
  return found(is_crossed ? nothing() : clause);
}

Localized on_mapped_values(const Filter& clause, const NodeField& target) {
  const NameMap& map = *target.value_map;
  Strings sources;
  if (clause.op == Op::terms) {
    const std::set<std::string_view> wanted(clause.values.begin(), clause.values.end());
    for (const auto& [from, to] : map) {
      if (wanted.contains(to)) sources.push_back(from);
    }
    for (const std::string& value : clause.values) {
      if (!map.contains(value)) sources.push_back(value);
    }
    return found(typed_terms(sources, target));
  }
  const bool is_text = !target.field->is_numeric() && target.type != FieldType::boolean;
  for (const auto& [from, to] : map) {
    if (accepts_text(clause, to)) {
      sources.push_back(from);
    } else if (is_text && accepts_text(clause, from)) {
      return Problem{reason::unsupported,
                     concat({"The filter on ", quote(clause.field), " would match the node's own ",
                             quote(from), ", which valueMap renames: list the values instead."})};
    }
  }
  Filter mapped = typed_terms(sources, target);
  if (!is_text) return found(std::move(mapped));
  auto unmapped = on_stored_values(clause, target);
  if (!unmapped) return unmapped;
  return found(either(std::move(mapped), unmapped->value_or(nothing())));
}

Filter missing_values(const NodeField& target) {
  Filter missing = leaf(Op::missing, target.field->name);
  if (target.type != FieldType::keyword || target.field->guessed) return missing;
  // Some pipelines store the sentinel itself, and those records land in the same bucket.
  return either(std::move(missing),
                leaf(Op::terms, target.field->name, {std::string(missing_key)}));
}

}  // namespace

bool accepts_text(const Filter& clause, std::string_view value) {
  if (clause.op == Op::pattern) return matches_glob(clause.values[0], value);
  if (clause.op == Op::glob) return matches_glob(fold_case(clause.values[0]), fold_case(value));
  if (clause.op != Op::range) return is_among(value, clause.values);
  const auto& lower = clause.lower;
  const auto& upper = clause.upper;
  return (!lower || value > lower->text || (lower->inclusive && value == lower->text)) &&
         (!upper || value < upper->text || (upper->inclusive && value == upper->text));
}

Localized localize_leaf(const Filter& clause, const NodeField& target) {
  if (clause.op == Op::not_available) {
    const bool is_available = target.network.is_numeric() ? target.can_measure : target.can_list;
    return is_available ? found(nothing()) : lacking();
  }
  if (!target.field || !target.has_whole_values) return lacking();
  if (clause.op == Op::stored_set) return found(leaf(clause.op, target.field->name, clause.values));
  if (clause.op == Op::range) {
    if (auto range = numeric_range(clause, target)) return std::move(*range);
    if (auto problem = check_text_bounds(clause)) return *problem;
  } else if (!target.can_list && target.mapped_type() != target.network.type() &&
             target.type != FieldType::boolean) {
    // This node's records are in the facet's not-available bucket, so no other selects them.
    return lacking();
  }
  if (clause.op == Op::missing) return found(missing_values(target));
  return target.value_map ? on_mapped_values(clause, target) : on_stored_values(clause, target);
}

}  // namespace crosstally
