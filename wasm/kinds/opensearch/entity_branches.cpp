// A query on a nested child cannot look at its parent. So a filter that mixes the two is rewritten
// as a choice of branches, in each of which every level has a filter of its own.
#include "crosstally/kinds/opensearch/entities.hpp"

namespace crosstally::opensearch {
namespace {

constexpr std::size_t most_branches = 64;

class BranchFinder {
 public:
  BranchFinder(const Strings& paths, const Schema& schema) : paths_(paths), schema_(schema) {}

  bool is_too_large = false;

  std::vector<Branch> find(const Filter& filter, bool is_negated) {
    if (!is_group(filter)) {
      const Field* field = filter.is_leaf() ? schema_.find(canonical_name(filter.field)) : nullptr;
      const std::string path = field ? field->nested_path : filter.is_leaf() ? "" : filter.field;
      Branch branch(paths_.size());
      branch[level_of(path, paths_)] = is_negated ? negate(filter) : filter;
      return {std::move(branch)};
    }
    const bool negates_children = is_negated != (filter.op == Op::none_of);
    const bool is_choice = is_negated != (filter.op == Op::any_of);
    std::vector<Branch> branches;
    if (!is_choice) branches.emplace_back(paths_.size());
    for (const Filter& child : filter.children) {
      std::vector<Branch> own = find(child, negates_children);
      if (is_choice) {
        for (Branch& branch : own) add_choice(std::move(branch), branches);
      } else {
        branches = pair_up(branches, own);
      }
      is_too_large |= branches.size() > most_branches;
      if (is_too_large) return {};
    }
    return branches;
  }

 private:
  // On a path to the id the record has just one child, so "one child meets all" is a plain `and`.
  bool is_group(const Filter& filter) const {
    return filter.op == Op::same_child ? is_among(filter.field, paths_) : !filter.is_leaf();
  }

  static std::optional<std::size_t> only_level(const Branch& branch) {
    std::optional<std::size_t> only;
    for (std::size_t level = 0; level < branch.size(); ++level) {
      if (branch[level].is_everything()) continue;
      if (only) return {};
      only = level;
    }
    return only;
  }

  // Choices on one level stay one branch.
  static void add_choice(Branch branch, std::vector<Branch>& branches) {
    const auto level = only_level(branch);
    for (Branch& other : branches) {
      if (!level || only_level(other) != level) continue;
      other[*level] = either(std::move(other[*level]), std::move(branch[*level]));
      return;
    }
    branches.push_back(std::move(branch));
  }

  static std::vector<Branch> pair_up(const std::vector<Branch>& left,
                                     const std::vector<Branch>& right) {
    std::vector<Branch> pairs;
    for (const Branch& first : left) {
      for (const Branch& second : right) {
        if (pairs.size() > most_branches) return pairs;
        Branch& pair = pairs.emplace_back();
        for (std::size_t level = 0; level < first.size(); ++level) {
          pair.push_back(both(first[level], second[level]));
        }
      }
    }
    return pairs;
  }

  const Strings& paths_;
  const Schema& schema_;
};

}  // namespace

Strings paths_down_to(const Field& id, const Schema& schema) {
  Strings paths = {""};
  const std::string& innermost = id.nested_path;
  for (auto dot = innermost.find('.'); dot != std::string::npos;
       dot = innermost.find('.', dot + 1)) {
    if (schema.is_nested(innermost.substr(0, dot))) paths.push_back(innermost.substr(0, dot));
  }
  if (!innermost.empty()) paths.push_back(innermost);
  return paths;
}

std::size_t level_of(std::string_view path, const Strings& paths) {
  std::size_t level = paths.size() - 1;
  while (level > 0 && path != paths[level] && !path.starts_with(paths[level] + '.')) --level;
  return level;
}

Result<std::vector<Branch>> branches_of(const Filter& filter, const Strings& paths,
                                        const Schema& schema) {
  BranchFinder finder(paths, schema);
  std::vector<Branch> branches = finder.find(filter, false);
  if (finder.is_too_large) {
    return Problem{reason::unsupported,
                   concat({"The filter mixes clauses on the record and on ", quote(paths.back()),
                           " in more than the limit of ", format_count(most_branches), " ways."})};
  }
  if (branches.empty()) branches.emplace_back(paths.size(), nothing());
  return branches;
}

}  // namespace crosstally::opensearch
