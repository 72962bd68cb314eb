// `_mapping` gives an index's fields by dotted name, and introspection gives their types.
#include <map>

#include "crosstally/kinds/guppy/protocol.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::guppy {
namespace {

// The type of each GraphQL field, by "Type.field". For a list, that of its items.
using MemberTypes = std::map<std::string, std::string_view, std::less<>>;

MemberTypes member_types(Value types) {
  MemberTypes members;
  for (const Value type : types) {
    for (const Value member : type["fields"]) {
      const Value own = member["type"];
      members[concat({type["name"].text(), ".", member["name"].text()})] =
          (own["name"] ? own : own["ofType"])["name"].text();
    }
  }
  return members;
}

// Empty if there is no such field.
std::string_view type_at(std::string_view path, const MemberTypes& members) {
  std::string_view type = "Query";
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('.'));
    path.remove_prefix(std::min(path.size(), name.size() + 1));
    const auto member = members.find(concat({type, ".", name}));
    if (member == members.end()) return {};
    type = member->second;
  }
  return type;
}

}  // namespace

void declare_parents(Schema& schema) {
  Strings parents;
  for (const auto& [canonical, field] : schema.fields()) {
    const auto dot = field.name.rfind('.');
    if (dot != std::string::npos) parents.push_back(field.name.substr(0, dot));
  }
  sort_unique(parents);
  for (const std::string& parent : parents) schema.declare(parent, "nested");
}

std::string discovery_query(const Settings& settings) {
  const std::string& index = settings.index;
  return concat({"{__schema{types{name fields{name type{name ofType{name}}}}}_mapping{", index,
                 "}_aggregation{all:", index, "{_totalCount}readable:", index,
                 "(accessibility:accessible){_totalCount}}}"});
}

Decoded<Schema> read_fields(const Settings& settings, const Reply& reply) {
  auto document = read_json(reply);
  if (!document) return std::move(document.error());
  if (auto failure = graphql_failure(reply, document->root())) {
    if (!has(failure->message, "on type \"Mapping\"")) return std::move(*failure);
    return Failure({reason::wrong_document_type,
                    concat({"The node serves no index ", quote(settings.index),
                            ". Name one of the types in Guppy's settings, such as subject."})});
  }
  const Value data = document->root()["data"];
  const MemberTypes members = member_types(data["__schema"]["types"]);
  Schema schema;
  for (const Value name : data["_mapping"][settings.index]) {
    const std::string_view type = type_at(concat({settings.index, ".", name.text()}), members);
    // Float stands for long, float and double alike.
    if (type == "Float") schema.declare(name.text(), "number");
    if (type == "Int") schema.declare(name.text(), "integer");
    if (type == "String") schema.declare(name.text(), "keyword");
  }
  if (schema.fields().empty()) return wrong_shape("the fields of the index");
  declare_parents(schema);

  const auto all = data["_aggregation"]["all"]["_totalCount"].count();
  schema.notes().edit<Notes>().is_all_readable =
      all && all == data["_aggregation"]["readable"]["_totalCount"].count();
  return schema;
}

}  // namespace crosstally::guppy
