#pragma once

#include "crosstally/base/input.hpp"
#include "crosstally/config/config.hpp"

namespace crosstally {

std::vector<Entity> read_entities(const Input& entities);

// The entity that `name` names. Otherwise null, and a complaint is filed.
const Entity* find_entity(const Input& name, const std::vector<Entity>& entities);

// Reads `documents`. The node's `records` must be known.
void read_node_entities(const Input& entry, const std::vector<Entity>& entities, NodeConfig& node);

}  // namespace crosstally
