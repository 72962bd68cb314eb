#include "crosstally/counts/has_conditions.hpp"

#include <bit>
#include <map>

#include "crosstally/counts/substitute.hpp"

namespace crosstally {
namespace {

// A bit for each condition.
using ConditionSet = unsigned;

void collect_conditions(const Filter& filter, std::map<std::string, const Filter*>& found) {
  if (filter.op == Op::has) {
    found.emplace(fingerprint(filter.children[0]), filter.children.data());
    return;
  }
  for (const Filter& child : filter.children) collect_conditions(child, found);
}

class Expansion {
 public:
  explicit Expansion(const Filter& filter) : conditions_(has_conditions(filter)) {
    for (const Filter* condition : conditions_) prints_.push_back(fingerprint(*condition));
    for (ConditionSet held = 0; held <= all(); ++held) add_case(held, given(filter, held));
  }

  std::vector<WeightedFilter> take() {
    std::vector<WeightedFilter> terms;
    for (auto& [print, term] : terms_) {
      if (term.weight != 0 && !term.filter.is_nothing()) terms.push_back(std::move(term));
    }
    return terms;
  }

 private:
  ConditionSet all() const { return (1U << conditions_.size()) - 1; }

  // What is left of the filter for an entity that meets just these conditions.
  Filter given(const Filter& filter, ConditionSet held) const {
    return substitute(filter, [&](const Filter& clause, bool) -> std::optional<Filter> {
      if (clause.op != Op::has) return {};
      const auto bit =
          std::ranges::find(prints_, fingerprint(clause.children[0])) - prints_.begin();
      return (held >> bit & 1) != 0 ? everything() : nothing();
    });
  }

  // Adds the entities that meet just these conditions, and have a record that matches `rest`.
  void add_case(ConditionSet held, const Filter& rest) {
    if (rest.is_nothing()) return;
    for (ConditionSet subset = 0; subset <= held; ++subset) {
      if ((subset & ~held) != 0) continue;
      const int sign = std::popcount(subset) % 2 == 0 ? 1 : -1;
      const Filter excluded = any_of(subset | (all() & ~held));
      add(sign, either(excluded, rest));
      add(-sign, excluded);
    }
  }

  Filter any_of(ConditionSet chosen) const {
    std::vector<Filter> choices;
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      if ((chosen >> i & 1) != 0) choices.push_back(*conditions_[i]);
    }
    return combine(Op::any_of, std::move(choices));
  }

  void add(int weight, const Filter& filter) {
    terms_.try_emplace(fingerprint(filter), 0, filter).first->second.weight += weight;
  }

  std::vector<const Filter*> conditions_;
  Strings prints_;
  std::map<std::string, WeightedFilter> terms_;
};

}  // namespace

std::vector<const Filter*> has_conditions(const Filter& filter) {
  std::map<std::string, const Filter*> found;
  collect_conditions(filter, found);
  std::vector<const Filter*> conditions;
  for (const auto& [print, condition] : found) conditions.push_back(condition);
  return conditions;
}

std::vector<WeightedFilter> expand_has(const Filter& filter) { return Expansion(filter).take(); }

Filter without_has(const Filter& filter) {
  return substitute(filter, [](const Filter& clause, bool) -> std::optional<Filter> {
    if (clause.op != Op::has) return {};
    return clause.children[0];
  });
}

}  // namespace crosstally
