#include "crosstally/kinds/arranger/served.hpp"

#include "crosstally/config/masking_reader.hpp"
#include "crosstally/kinds/arranger/hits_query.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"
#include "crosstally/plan/filter_json.hpp"

namespace crosstally::arranger {
namespace {

constexpr std::size_t served_aliases = 100;

bool holds_lists(Value facts, std::string_view field) {
  for (const Value name : facts["lists"]) {
    if (canonical_name(name.text()) == canonical_name(field)) return true;
  }
  return false;
}

// The node flattens a list of objects, so it cannot tell which of them a clause holds for.
bool filters_siblings(const Probe& probe) {
  const std::string& id = probe.entity_id;
  const std::string parent = id.substr(0, id.rfind('.') + 1);
  Strings fields;
  collect_fields(probe.scope->filter, fields);
  return !parent.empty() && std::ranges::any_of(fields, [&](const std::string& name) {
    return name != id && name.starts_with(parent);
  });
}

}  // namespace

void mark_served(Schema& schema) {
  NodeNotes& notes = edit_notes(schema);
  notes.version = Version::served;
  notes.most_aliases = served_aliases;
  notes.results_window = page_limit;
  for (auto& [name, field] : schema.fields()) {
    field.nested_path.clear();
    field.maybe_nested = false;
  }
}

Json served_sqon(const Filter& filter) {
  JsonText text;
  write_filter(filter, text);
  Json clause = json_object("op", "native");
  clause["content"]["kind"] = served_filter_kind;
  clause["content"]["query"] = text.take();
  return clause;
}

Decoded<Masking> read_announced_masking(Value body) {
  const Value announced = body["extensions"]["masking"];
  if (!announced) return Masking();
  const Json rules = to_json(announced);
  Complaint complaint{reason::invalid_reply};
  const Input input(rules, "The reply's extensions.masking", complaint);
  // A rule that we do not know, such as noise, would make the bounds wrong.
  input.allow_only({"below", "shownAs", "roundTo", "rounding"});
  const Masking masking = read_masking(input);
  if (complaint.first) return Failure(std::move(*complaint.first));
  return masking;
}

MaybeFailure apply_served_facts(const Probe& probe, Value body, Answer& answer) {
  const Value facts = body["extensions"]["crosstally"];
  const std::string& id = probe.entity_id;
  const bool counts_list_values =
      holds_lists(facts, probe.measure == Measure::stats ? probe.field : id);
  if (!id.empty() && counts_list_values && filters_siblings(probe)) {
    return Failure({reason::unsupported,
                    concat({"A record holds several values of ", quote(id),
                            ", and the node cannot tell which of them has which values. Its "
                            "operator must give each entity a record of its own."})});
  }
  const bool counts_people =
      !id.empty() && canonical_name(id) == canonical_name(facts["person"].text());
  Count& hidden_at_most = answer.masking.hidden_at_most;
  if (answer.masking.below > 1 && !counts_people) {
    hidden_at_most = counts_list_values ? Bounds::unbounded
                                        : facts["hiddenAtMost"].count().value_or(Bounds::unbounded);
  }
  // A hidden value may have more records than the last one listed.
  if (answer.unlisted_at_most) {
    answer.unlisted_at_most = std::max(*answer.unlisted_at_most, hidden_at_most);
  }
  return {};
}

}  // namespace crosstally::arranger
