// A text field holds words. A keyword among its multi-fields, its twin, holds the whole values.
#include <tuple>

#include "crosstally/kinds/opensearch/discovery.hpp"

namespace crosstally::opensearch {
namespace {

// Higher for a twin that keeps more of the values as they were written.
auto fidelity(const Field& twin) {
  const FieldNotes& notes = notes_of(twin);
  const std::size_t longest = notes.ignore_above == 0 ? SIZE_MAX : notes.ignore_above;
  return std::tuple(!notes.has_normalizer, twin.is_listable, longest,
                    twin.name.ends_with(".keyword") || twin.name.ends_with(".raw"));
}

const Field* best_twin(std::string_view text_name, const Schema& schema) {
  const std::string prefix = canonical_name(text_name) + '.';
  const Field* best = nullptr;
  const Schema::Fields& all = schema.fields();
  for (auto at = all.lower_bound(prefix); at != all.end() && at->first.starts_with(prefix); ++at) {
    const Field& field = at->second;
    if (field.type != FieldType::keyword || notes_of(field).source != text_name) continue;
    if (!best || fidelity(field) > fidelity(*best)) best = &field;
  }
  return best;
}

}  // namespace

void join_twins(Schema& schema) {
  for (auto& [canonical, field] : schema.fields()) {
    const std::string target = notes_of(field).target;
    if (const Field* aliased = target.empty() ? nullptr : schema.find(canonical_name(target))) {
      edit_notes(field).source = source_name(*aliased);
    }
    if (field.type != FieldType::text) continue;
    const Field* twin = best_twin(target.empty() ? field.name : target, schema);
    if (!twin) continue;
    field.type = FieldType::keyword;
    field.has_words = notes_of(field).is_indexed;
    field.is_listable = twin->is_listable;
    field.notes = twin->notes;
    edit_notes(field).twin = twin->name;
  }
  std::erase_if(schema.fields(), [](const auto& entry) {
    return entry.second.type == FieldType::text && !notes_of(entry.second).is_indexed;
  });
}

}  // namespace crosstally::opensearch
