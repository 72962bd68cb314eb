#include "crosstally/kinds/arranger/date_bounds.hpp"

#include <array>
#include <cmath>

#include "crosstally/kinds/arranger/guesses.hpp"
#include "crosstally/kinds/arranger/notes.hpp"

namespace crosstally::arranger {
namespace {

constexpr double far_past = -62'135'596'800'000;  // 0001-01-01: the pattern `yyyy` has no year 0
constexpr std::string_view epoch_millis = "epoch_millis";
constexpr std::string_view epoch_second = "epoch_second";

struct NamedFormat {
  std::string_view name;
  std::string_view pattern;
};

constexpr auto named_formats = std::to_array<NamedFormat>({
    {"date", "yyyy-MM-dd"},
    {"year_month_day", "yyyy-MM-dd"},
    {"basic_date", "yyyyMMdd"},
    {"date_hour_minute_second", "yyyy-MM-dd'T'HH:mm:ss"},
    {"date_hour_minute_second_millis", "yyyy-MM-dd'T'HH:mm:ss.SSS"},
    {"date_time_no_millis", "yyyy-MM-dd'T'HH:mm:ssX"},
    {epoch_millis, epoch_millis},
    {epoch_second, epoch_second},
});

// The smallest step between the dates that a pattern can write.
double resolution(std::string_view pattern) {
  if (pattern.empty() || pattern == epoch_millis || has(pattern, "SSS")) return 1;
  if (pattern == epoch_second || has(pattern, "ss")) return 1'000;
  return has(pattern, "mm") ? 60'000 : has(pattern, "HH") ? 3'600'000 : day_ms;
}

// The finest usable one of a mapping's formats, which `||` separates.
std::string choose_pattern(std::string_view formats) {
  std::string_view best;
  while (!formats.empty()) {
    std::string_view pattern = formats.substr(0, formats.find("||"));
    formats.remove_prefix(std::min(formats.size(), pattern.size() + 2));
    if (pattern.starts_with("strict_")) pattern.remove_prefix(std::string_view("strict_").size());
    for (const NamedFormat& named : named_formats) {
      if (named.name == pattern) pattern = named.pattern;
    }
    const bool is_usable = pattern == epoch_millis || pattern == epoch_second ||
                           (has(pattern, "dd") && format_date(0, pattern));
    if (is_usable && (best.empty() || resolution(pattern) < resolution(best))) best = pattern;
  }
  return std::string(best);
}

Json write_date(double instant, const std::string& pattern) {
  if (pattern.empty()) return format_iso(instant);
  if (pattern.starts_with("epoch_")) return json_number(instant / resolution(pattern));
  return format_date(instant, pattern).value_or("");
}

// Four to nine digits of a second, all for the same instant.
std::string iso_spelling(std::size_t choice) {
  return concat({"yyyy-MM-dd'T'HH:mm:ss.", std::string(4 + choice % 6, 'S'), "X"});
}

bool has_sent(const Filter& range, const Field& field, std::string_view bound) {
  if (field.type == FieldType::date) {
    const auto bounds = date_bounds(range, field);
    const auto is_bound = [&](const Json& end) { return end == bound || dump(end) == bound; };
    return bounds && (is_bound(bounds->first) || is_bound(bounds->second));
  }
  // A date that discovery took for a number was sent as milliseconds.
  const auto number = field.guessed && field.is_numeric() ? parse_number(bound) : std::nullopt;
  return number && ((range.lower && range.lower->number == number) ||
                    (range.upper && range.upper->number == number));
}

void find_senders(const Filter& filter, const Schema& schema, std::string_view bound,
                  Strings& fields) {
  for (const Filter& child : filter.children) find_senders(child, schema, bound, fields);
  const Field* field = filter.op == Op::range ? schema.find(canonical_name(filter.field)) : nullptr;
  if (field && has_sent(filter, *field, bound)) fields.push_back(canonical_name(filter.field));
}

}  // namespace

std::optional<std::pair<Json, Json>> date_bounds(const Filter& range, const Field& field) {
  const auto instant = [](const std::optional<Bound>& bound, double open) {
    return std::clamp(bound ? bound->number.value_or(open) : open, far_past, latest_instant);
  };
  const std::string& pattern = notes_of(field).date_pattern;
  const double step = resolution(pattern);
  const double first = std::ceil(instant(range.lower, far_past) / step) * step;
  const double last = std::floor(instant(range.upper, latest_instant) / step) * step;
  if (first > last) return {};
  return std::pair(write_date(first, pattern), write_date(last, pattern));
}

Amendment learn_date_format(std::string_view message, std::span<const Probe> probes,
                            const Schema& schema) {
  const std::string_view bound = between(message, "failed to parse date field [", "] with format");
  const std::string pattern = choose_pattern(between(message, "] with format [", "]: ["));
  Strings fields;
  for (const Probe& probe : probes) {
    for (const ScopePtr& scope : {probe.scope, probe.entity_scope}) {
      if (scope) find_senders(scope->filter, schema, bound, fields);
    }
  }
  if (pattern.empty() || fields.empty()) return {};
  sort_unique(fields);
  // A field must never be given another's format: it might accept it and count wrongly. So when
  // several sent that bound, each spells ISO dates its own way, and the next refusal names one.
  std::vector<Field> before;
  for (const std::string& name : fields) before.push_back(*schema.find(name));
  return [before, pattern](Schema& amended) {
    for (std::size_t i = 0; i < before.size(); ++i) {
      Field* field = amended.find_to_amend(canonical_name(before[i].name));
      // A refusal that came late must not undo what has been learnt since.
      if (!field || notes_of(*field).date_pattern != notes_of(before[i]).date_pattern) continue;
      field->type = FieldType::date;
      field->guessed = false;
      edit_notes(*field).date_pattern = before.size() == 1 ? pattern : iso_spelling(i);
    }
  };
}

}  // namespace crosstally::arranger
