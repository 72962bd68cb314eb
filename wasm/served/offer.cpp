#include "crosstally/served/offer.hpp"

#include "crosstally/json/parse.hpp"
#include "crosstally/local/answer.hpp"
#include "crosstally/served/identifiers.hpp"

namespace crosstally::served {
namespace {

constexpr std::size_t highest_threshold = 1'000'000;

std::string read_field_name(const Input& input, const local::Catalog& catalog) {
  std::string name = input.text();
  if (catalog.find(name) != nullptr) return name;
  Strings known;
  for (const auto& [each, field] : catalog.fields()) known.push_back(each);
  input.reject(
      concat({"is ", quote(name), ", but the file has no such field.", suggestion(name, known)}));
  return {};
}

}  // namespace

Result<Settings> read_settings(std::string_view json, const local::Catalog& catalog) {
  auto parsed = parse_json(json, reason::invalid_config, "The settings");
  if (!parsed) return parsed.error();
  Complaint complaint{reason::invalid_config};
  const Input given(*parsed, "", complaint);
  Settings settings{.thresholds = {given["below"].whole_or(0, 0, highest_threshold),
                                   given["roundTo"].whole_or(1, 1, highest_threshold)},
                    .records = given["records"].flag_or(false)};
  if (const Input person = given["person"].called("The person's id")) {
    settings.person = person.json() == false ? "" : read_field_name(person, catalog);
  }
  if (given["fields"]) {
    settings.fields.emplace();
    for (const Input& field : given["fields"].items()) {
      settings.fields->push_back(read_field_name(field.called("A field to offer"), catalog));
    }
  }
  if (complaint.first) return *complaint.first;
  return settings;
}

Selection rows_with_value(const Column& column, const Selection& rows) {
  std::vector<std::uint8_t> marks(column.end(), 1);
  marks[local::no_value] = 0;
  local::RowSet kept = local::RowSet::where(column, marks);
  kept.keep(rows.set());
  return Selection(std::move(kept));
}

Offer::Offer(local::Index& index, const Settings& settings, const Selection& all)
    : records(settings.records),
      person(settings.person ? *settings.person : guess_person(index, all)),
      disclosure(settings.thresholds, person.empty() ? nullptr : &index.view(person).column, all) {
  const local::Catalog& catalog = index.catalog();
  const Count people = disclosure.people_in(all);
  const Count below = settings.thresholds.below;
  for (const auto& [name, field] : catalog.fields()) {
    if (settings.fields && !is_among(name, *settings.fields)) continue;
    const local::FieldView view = index.view(name);
    const Count holders = disclosure.people_in(rows_with_value(view.column, all));
    const bool is_chosen = settings.fields || catalog.domain().declared.contains(name);
    // What most people have is a column of the file, however small that is.
    const bool is_rare = holders == 0 || (holders < below && 2 * holders <= people);
    if (is_rare && !is_chosen) {
      rare_fields.push_back(name);
      continue;
    }
    OfferedField& offered = fields[name];
    offered.is_identifier = !records && (name == person || name == catalog.id_field() ||
                                         seems_identifier(view, all, people));
    if (field.is_numeric())
      offered.span = coarse_span(stats_of(count_numbers(view.column, all)), field);
  }
}

std::string Offer::report(local::Index& index) const {
  JsonText out;
  out.open('{').name("fields").open('[');
  for (const auto& [name, offered] : fields) {
    const auto [field, column] = index.view(name);
    out.open('{').name("name").string(name).name("type").string(type_name(field.type));
    out.name("isWhole").flag(field.is_integral()).name("isEmpty").flag(field.guessed);
    out.name("hasLists").flag(!column.lists().empty());
    out.name("isIdentifier").flag(offered.is_identifier).close('}');
  }
  out.close(']').name("rareFields").strings(rare_fields);
  if (!person.empty()) out.name("person").string(person);
  return out.name("hiddenAtMost").count(disclosure.hidden_at_most()).close('}').take();
}

}  // namespace crosstally::served
