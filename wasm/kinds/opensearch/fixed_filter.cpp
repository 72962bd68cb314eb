// A node's fixed filter guards its records, so it is held to more than a request's filter is.
#include <array>

#include "crosstally/kinds/opensearch/discovery.hpp"

namespace crosstally::opensearch {

MaybeProblem heed_fixed_filter(const Filter& filter, Schema& schema, bool is_negated) {
  const bool negates = filter.op == Op::none_of || filter.op == Op::not_in;
  for (const Filter& child : filter.children) {
    if (auto problem = heed_fixed_filter(child, schema, is_negated != negates)) return problem;
  }
  Field* field = filter.is_leaf() ? schema.find_to_amend(filter.field) : nullptr;
  if (!field) return {};
  FieldNotes& notes = edit_notes(*field);
  // An operator who excludes "Withdrawn" from a field that is lowercased means "withdrawn" too.
  if (filter.op == Op::terms && notes.has_normalizer) {
    notes.fixed_values.insert(notes.fixed_values.end(), filter.values.begin(), filter.values.end());
    sort_unique(notes.fixed_values);
  }
  // A long value beside a short one leaves no trace in such a field.
  const bool is_open_ended = is_among(filter.op, std::array{Op::pattern, Op::glob, Op::range});
  if (!is_negated || !is_open_ended || notes.ignore_above == 0 || !notes.words.empty()) return {};
  return Problem{
      reason::unsupported,
      concat({"The node's fixed filter excludes a pattern or range of ", quote(field->name),
              ", whose values are not indexed past ", format_count(notes.ignore_above),
              " characters. List the values instead, or remove the field's ignore_above."})};
}

}  // namespace crosstally::opensearch
