#include "crosstally/kinds/query_writing.hpp"

namespace crosstally {

std::vector<std::size_t> separate_hits(std::span<const Probe> probes, std::vector<Call>& calls) {
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (probes[i].hits) {
      calls.push_back({.probes = {i}});
    } else {
      others.push_back(i);
    }
  }
  return others;
}

void collect_text_fields(const Filter& filter, Strings& fields) {
  if (filter.op == Op::text && !is_among(filter.field, fields)) fields.push_back(filter.field);
  for (const Filter& child : filter.children) collect_text_fields(child, fields);
}

MaybeProblem check_sortable(const HitsSpec& spec) {
  for (const SortKey& key : spec.sort) {
    const bool is_text = key.field.type == FieldType::text;
    if (!is_text && key.field.is_listable) continue;
    return Problem{reason::unsupported,
                   concat({"The node cannot sort by ", quote(key.field.name),
                           is_text ? ", which it splits into words. Order by a keyword field."
                                   : ", whose values it can only search."})};
  }
  return {};
}

std::optional<double> end_of_dates(const Filter& range) {
  const double last = range.upper ? range.upper->number.value_or(0) : latest_instant;
  return last < latest_instant ? std::optional(last + 1) : std::nullopt;
}

std::string glob_as_regexp(std::string_view glob, bool ignores_case, std::string_view any) {
  std::string regexp;
  for (std::size_t i = 0; i < glob.size(); ++i) {
    if (glob[i] == '*' || glob[i] == '?') {
      regexp.append(any).append(glob[i] == '*' ? "*" : "");
      continue;
    }
    if (glob[i] == '\\' && i + 1 < glob.size()) ++i;
    const char c = glob[i];
    if (ignores_case && is_letter(c)) {
      regexp += {'[', c, static_cast<char>(c ^ 0x20), ']'};
    } else if (c == '"') {
      regexp += "[\"]";
    } else {
      if (has("\\.+*?()|[]{}^$", {&c, 1})) regexp += '\\';
      regexp += c;
    }
  }
  return regexp;
}

}  // namespace crosstally
