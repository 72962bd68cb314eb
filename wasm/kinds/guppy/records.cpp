// Guppy pages by offset, and gives neither a record's `_id` nor its sort values. So fields stand in
// for both.
#include "crosstally/kinds/guppy/records.hpp"

#include "crosstally/kinds/guppy/counts.hpp"
#include "crosstally/kinds/hit_reading.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::guppy {
namespace {

constexpr std::size_t last_record = 10'000;

// Null if there is none.
const Field* find_id(const Node& node) {
  const Settings& settings = node.settings;
  const Strings names = settings.id_field.empty()
                            ? Strings{"_" + settings.index + "_id", settings.index + "_id"}
                            : Strings{settings.id_field};
  for (const std::string& name : names) {
    const Field* field = node.schema.find(canonical_name(name));
    if (field && !field->has_children()) return field;
  }
  return nullptr;
}

Json sort_value(Value value, const SortKey& key) {
  if (!value.is_array()) return to_json(value);
  Json best;
  for (const Value item : value) {
    Json each = to_json(item);
    if (each.is_null()) continue;
    if (best.is_null() || (best < each) == key.descending) best = std::move(each);
  }
  return best;
}

class Records final : public Hits {
 public:
  explicit Records(std::string id_field) : id_field_(std::move(id_field)) {}

  Place place(std::size_t row, const HitsSpec& spec) const override {
    Place place{.id = rows[row][id_field_].text()};
    for (const SortKey& key : spec.sort) {
      place.sort.push_back(sort_value(rows[row][key.field.name], key));
    }
    return place;
  }

  Json mark(std::size_t /*row*/, const HitsSpec& /*spec*/) const override { return {}; }

  Json content(std::size_t row, const HitsSpec& spec) const override {
    Json content = json_object("fields", Json::object());
    flatten(rows[row], "", false, content["fields"]);
    if (spec.paths) content["paths"] = find_paths(rows[row]);
    return content;
  }

 private:
  std::string id_field_;
};

// Guppy gives null and an error for a list in a field that its settings do not declare as one. That
// does little harm if the field is only shown.
bool spoils_only_shown_fields(Value errors, const HitsSpec& spec) {
  for (const Value error : errors) {
    Strings path;
    for (const Value step : error["path"]) path.emplace_back(step.text());
    if (path.size() < 3 || path[0] != "records") return false;
    const auto is_spoilt = [&](const SortKey& key) { return key.field.name == path[2]; };
    if (std::ranges::any_of(spec.sort, is_spoilt)) return false;
  }
  return true;
}

}  // namespace

Result<std::string> write_records(const Probe& probe, const Node& node) {
  const HitsSpec& spec = *probe.hits;
  const Field* id = find_id(node);
  if (!id) return cannot("page its records without a unique top-level field. Name one as idField");
  if (spec.offset + spec.limit > last_record) return cannot("page past its first 10,000 records");
  auto filter = write_filter(probe.scope->filter, node);
  if (!filter) return std::move(filter.error());

  Json sort = Json::array();
  Strings selections = {select_path(id->name)};
  for (const SortKey& key : spec.sort) {
    if (key.field.has_children()) {
      return cannot(concat({"sort by the nested field ", quote(key.field.name)}));
    }
    sort.push_back(json_object(key.field.name, key.descending ? "desc" : "asc"));
    selections.push_back(select_path(key.field.name));
  }
  const auto is_id = [&](const SortKey& key) { return key.field.name == id->name; };
  if (std::ranges::none_of(spec.sort, is_id)) sort.push_back(json_object(id->name, "asc"));
  for (const Field& field : spec.fields) selections.push_back(select_path(field.name));
  sort_unique(selections);

  CountRequest request(node);
  if (auto problem = request.add(probe)) return std::move(*problem);
  return request.finish(
      concat({"records:", node.settings.index, "(filter:", request.variable_for(*filter),
              ",sort:$sort,offset:", format_count(spec.offset), ",first:", format_count(spec.limit),
              ",accessibility:accessible){", join(selections, " "), "}"}),
      std::move(sort));
}

Decoded<std::vector<Answer>> read_records(const Probe& probe, const Node& node,
                                          const Reply& reply) {
  const std::string& id = find_id(node)->name;
  auto records = std::make_unique<Records>(id);
  if (auto failure = keep_reply(reply, *records)) return std::move(*failure);
  const Value body = records->document.root();
  const Value rows = body["data"]["records"];
  auto failure = failure_of(reply, body);
  if (failure && (!rows || !spoils_only_shown_fields(body["errors"], *probe.hits))) {
    return std::move(*failure);
  }
  auto answers = read_counts({&probe, 1}, node, records->document);
  if (!answers) return answers;
  if (!rows.is_array()) return wrong_shape("a list of records");
  for (const Value row : rows) {
    if (row[id].text().empty()) return wrong_shape(concat({"a record's ", id, ", its idField"}));
    records->rows.push_back(row);
  }
  Answer& answer = (*answers)[0];
  if (failure) {
    answer.caveat = Problem{reason::partial, replace_all(failure->message, "rejected",
                                                         "left fields out of its answer to")};
  }
  answer.keep(std::move(records));
  return answers;
}

}  // namespace crosstally::guppy
