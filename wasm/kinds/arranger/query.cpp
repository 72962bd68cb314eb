#include "crosstally/kinds/arranger/query.hpp"

#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::arranger {
namespace {

// The new names stay beside the old, so that the filter still holds after an upgrade.
void add_old_names(Json& sqon) {
  if (!sqon.is_structured()) return;
  for (Json& part : sqon) add_old_names(part);
  if (sqon.contains("fieldName")) sqon["field"] = sqon["fieldName"];
  if (sqon.contains("fieldNames")) sqon["fields"] = sqon["fieldNames"];
}

}  // namespace

std::string Query::variable(std::string_view name, std::string_view type, Json value) {
  variables_[name] = std::move(value);
  declarations_.push_back(concat({"$", name, ":", type}));
  return concat({"$", name});
}

std::string Query::filters(std::string_view name, Json sqon) {
  if (notes_of(*schema_).version == Version::two) add_old_names(sqon);
  return variable(name, "JSON", std::move(sqon));
}

std::string Query::sort(std::string_view name, Json keys) {
  if (notes_of(*schema_).version == Version::two) {
    add_old_names(keys);
    for (Json& key : keys) key.erase("fieldName");
  }
  return variable(name, "[Sort]", std::move(keys));
}

void Query::search(std::string_view alias, std::string_view field) {
  searches_.append(alias).append(alias.empty() ? "" : ":").append(field);
  ++search_count_;
}

void Query::count(std::string_view alias, Json sqon, Json order) {
  std::string field = "hits(";
  if (!sqon.is_null()) field += concat({"filters:", filters(alias, std::move(sqon)), ","});
  if (!order.empty()) {
    field += concat({"sort:", sort(concat({alias, "Order"}), std::move(order)), ","});
  }
  search(alias, field + "first:0){total}");
}

void Query::write_to(Call& call) const {
  const std::string head =
      declarations_.empty() ? "" : concat({"query(", join(declarations_, ","), ")"});
  // Names and numbers only, so the query needs no escaping.
  call.body = concat({R"({"query":")", head, "{", document_type_, "{", searches_, "}}", fragments_,
                      R"(","variables":)", dump(variables_), "}"});
  call.searches = search_count_;
}

Results::Results(Value body, std::string_view document_type, const Masking& rules)
    : errors_(body["errors"]), data_(body["data"][document_type]), masking_(rules) {
  for (const Value search : data_) masking_.note_mask(search["total"].text());
}

std::optional<Count> Results::count(std::string_view alias) const {
  const Value total = data_[alias]["total"];
  return Masking().note_mask(total.text()) ? 0 : total.count();
}

std::optional<std::string_view> Results::error(std::string_view alias) const {
  for (const Value each : errors_) {
    if (alias_of(each) == alias) return each["message"].text();
  }
  return {};
}

std::string_view alias_of(Value error) {
  const Value path = error["path"];
  auto step = path.begin();
  if (step != path.end()) ++step;
  return step == path.end() ? std::string_view() : (*step).text();
}

std::string aggregation_name(std::string_view field) {
  return graphql_name(replace_all(field, ".", "__"));
}

bool is_aggregated_by_name(std::string_view field) {
  return canonical_name(aggregation_name(field)) == field;
}

}  // namespace crosstally::arranger
