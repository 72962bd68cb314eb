#include "crosstally/config/entities.hpp"

namespace crosstally {

std::vector<Entity> read_entities(const Input& entities) {
  std::vector<Entity> read;
  for (const auto& [name, entity] : entities.members()) {
    if (!entity.json().is_object()) entity.expected("an object such as { \"id\": \"donor_id\" }");
    read.push_back({.name = name,
                    .id = canonical_name(entity["id"].text_or("")),
                    .label = entity["label"].text_or("")});
  }
  return read;
}

const Entity* find_entity(const Input& name, const std::vector<Entity>& entities) {
  const auto found = std::ranges::find(entities, name.text(), &Entity::name);
  if (found != entities.end()) return &*found;
  Strings names;
  for (const Entity& entity : entities) names.push_back(entity.name);
  name.reject(concat({"is ", quote(name.text()), ", which is not among the network's entities.",
                      suggestion(name.text(), names)}));
  return nullptr;
}

void read_node_entities(const Input& entry, const std::vector<Entity>& entities, NodeConfig& node) {
  if (const Input documents = entry["documents"]) {
    if (const Entity* entity = find_entity(documents, entities)) node.documents = entity->name;
  }
  for (const Entity& entity : entities) {
    if (!node.records && !entity.id.empty()) node.withheld_ids.push_back(entity.id);
  }
}

}  // namespace crosstally
