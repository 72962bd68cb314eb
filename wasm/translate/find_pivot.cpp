// Which of a node's lists of objects a pivot means. The network's names may not be the node's.
#include "crosstally/translate/pivot.hpp"

namespace crosstally {
namespace {

bool lies_under(std::string_view name, std::string_view path) {
  return name.size() > path.size() && name.starts_with(path) && name[path.size()] == '.';
}

std::string_view parent_path(std::string_view name) {
  return name.substr(0, has(name, ".") ? name.rfind('.') : 0);
}

std::string_view holder_path(const Field& field) {
  return field.nested_path.empty() ? parent_path(field.name) : field.nested_path;
}

// The deepest path that holds every field whose network name starts with the pivot's.
std::string_view renamed_path(std::string_view pivot, const Vocabulary& vocabulary) {
  std::optional<std::string_view> path;
  for (const std::string& name : vocabulary.names()) {
    if (!lies_under(name, pivot)) continue;
    const Field& field = *vocabulary.find(name).field;
    if (field.name.find('.') == std::string::npos) continue;
    if (!path) path = holder_path(field);
    while (!path->empty() &&
           (!lies_under(field.name, *path) || path->size() > holder_path(field).size())) {
      path = parent_path(*path);
    }
  }
  return path.value_or("");
}

// A parent of one of the fields that the node calls by the pivot's name, as "samples" names
// "donors.samples".
std::string_view namesake_path(std::string_view pivot, const std::vector<const Field*>& fields) {
  for (const Field* field : fields) {
    for (auto path = parent_path(field->name); !path.empty(); path = parent_path(path)) {
      const std::string name = canonical_name(path);
      if (name == pivot || name.ends_with(concat({".", pivot}))) return path;
    }
  }
  return {};
}

// Each nested parent of the fields, and each plain one that two of them share: the node may have
// flattened that one.
Strings candidate_paths(const std::vector<const Field*>& fields) {
  Strings paths;
  for (const Field* field : fields) {
    const std::string_view path = holder_path(*field);
    const auto is_sibling = [&](const Field* other) {
      return other != field && holder_path(*other) == path;
    };
    if (!path.empty() && (field->has_children() || std::ranges::any_of(fields, is_sibling))) {
      paths.emplace_back(path);
    }
  }
  sort_unique(paths);
  return paths;
}

// On such a node, a field outside those lists belongs to the record.
bool nests_lists(const Schema& schema) {
  return std::ranges::any_of(schema.fields(),
                             [](const auto& entry) { return !entry.second.nested_path.empty(); });
}

}  // namespace

bool Pivot::is_parent_of(const Field& field) const {
  return is_among(&field, fields) && field.nested_path.size() <= path.size();
}

bool Pivot::concerns(const Filter& local) const {
  if (local.ignores_pivot || local.op == Op::native) return false;
  if (local.is_leaf()) {
    return std::ranges::any_of(fields,
                               [&](const Field* field) { return field->name == local.field; });
  }
  if (local.op == Op::same_child && !local.field.empty()) return lies_under(local.field, path);
  return std::ranges::any_of(local.children, [&](const Filter& each) { return concerns(each); });
}

Result<Pivot> find_pivot(const Filter& group, const Vocabulary& vocabulary) {
  Pivot pivot{.name = group.field};
  Strings names = group.values;
  collect_fields(group, names);
  sort_unique(names);
  bool is_named = false;
  bool is_renamed = false;
  std::vector<const Field*> named;
  std::vector<const Field*> fields;
  for (const std::string& name : names) {
    const Field* field = vocabulary.find(name).field;
    const bool is_under = lies_under(name, pivot.name);
    is_named |= is_under;
    if (!field) continue;
    if (!is_among(field, fields)) fields.push_back(field);
    if (is_under) named.push_back(field);
    is_renamed |= is_under && canonical_name(field->name) != name;
  }

  pivot.path =
      is_renamed ? renamed_path(pivot.name, vocabulary) : namesake_path(pivot.name, fields);
  if (pivot.path.empty() && !is_named) {
    const Strings paths = candidate_paths(fields);
    if (paths.size() > 1) {
      return Problem{reason::unsupported,
                     concat({"On this node the pivot ", quote(pivot.name), " could be ",
                             quote(paths[0]), " or ", quote(paths[1]),
                             ". Move the clauses on other fields out of the pivot's group."})};
    }
    if (!paths.empty()) pivot.path = paths[0];
  }

  if (pivot.path.empty()) {
    if (is_named) {
      pivot.fields = named;
    } else if (!nests_lists(vocabulary.schema())) {
      pivot.fields = fields;
    }
  } else {
    std::ranges::copy_if(fields, std::back_inserter(pivot.fields),
                         [&](const Field* field) { return lies_under(field->name, pivot.path); });
  }
  // With one value of each field, a record is its own only child.
  const auto may_be_list = [&](const std::string& name) {
    const NodeField found = vocabulary.find(name);
    return is_among(found.field, pivot.fields) && !found.is_single_valued;
  };
  if (std::ranges::none_of(pivot.fields, &Field::has_children) &&
      std::ranges::none_of(names, may_be_list)) {
    pivot.fields.clear();
  }
  pivot.can_hold = vocabulary.node().can.pivots || vocabulary.schema().is_nested(pivot.path) ||
                   (!pivot.path.empty() && std::ranges::any_of(pivot.fields, &Field::maybe_nested));
  return pivot;
}

}  // namespace crosstally
