#include "crosstally/config/field_settings.hpp"

#include "crosstally/translate/vocabulary.hpp"

namespace crosstally {
namespace {

Problem no_such_field(std::string_view setting, std::string_view name, std::string_view advice) {
  return {reason::invalid_config, concat({"The node's ", setting, " names ", quote(name),
                                          ", which is not one of its fields.", advice})};
}

MaybeProblem check_field_map(const NodeConfig& node, const Schema& schema) {
  for (const auto& [network_name, mapping] : node.mappings) {
    const std::string& node_name = mapping.field;
    if (node_name.empty() || find_as_written(schema, node_name) != nullptr) continue;
    if (schema.find(network_name) != nullptr) {
      return no_such_field(
          "fieldMap", node_name,
          concat({" The entry may be the wrong way round: write ", quote(node_name), ": ",
                  quote(network_name), ", with the network's name first."}));
    }
    Strings names;
    for (const auto& [name, field] : schema.fields()) names.push_back(name);
    return no_such_field("fieldMap", node_name, suggestion(node_name, names));
  }
  return {};
}

}  // namespace

MaybeProblem check_field_settings(const NodeConfig& node, const Schema& schema) {
  // An index that has had no records yet does not know its fields.
  if (schema.fields().empty()) return {};
  if (auto problem = check_field_map(node, schema)) return problem;

  const NetworkTypes no_types;
  const Vocabulary vocabulary(node, schema, no_types);
  MaybeProblem first;
  const auto check = [&](std::string_view setting, const std::string& name) {
    const NodeField found = vocabulary.find(name);
    if (first || found.field != nullptr || found.misfit != nullptr) return;
    const auto mapped = node.network_names.find(name);
    first = no_such_field(
        setting, name,
        mapped == node.network_names.end()
            ? suggestion(name, vocabulary.names())
            : concat({" That is the node's own name, which fieldMap replaces: write the network's "
                      "name, ",
                      quote(mapped->second), "."}));
  };
  for (const auto& [name, mapping] : node.mappings) check("valueMap", name);
  for (const std::string& name : node.text_fields) check("textFields", canonical_name(name));
  for (const std::string& name : node.single_valued) check("singleValued", name);
  return first;
}

}  // namespace crosstally
