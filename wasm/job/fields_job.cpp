// `fields()`: the dictionary's fields or, without one, the union of the nodes'.
#include "crosstally/job/job.hpp"

#include "crosstally/base/sort.hpp"

namespace crosstally {
namespace {

struct Holder {
  const Source* source;
  NodeField field;
};
using Holders = std::vector<Holder>;
using HoldersByName = std::map<std::string, Holders>;

bool reaches_all_of(const Holders& wider, const Holders& holders) {
  return std::ranges::all_of(holders, [&](const Holder& holder) {
    return std::ranges::any_of(wider, [&](const Holder& other) {
      return other.source == holder.source && other.field.field == holder.field.field;
    });
  });
}

// Of spellings such as `sex` and `Sex`, keeps those that reach a field which no other does. The
// one that most nodes answer to goes first, then the one that most write.
void keep_distinct(const Strings& spellings, Sources sources, HoldersByName& by_name) {
  std::vector<std::tuple<std::size_t, std::size_t, bool, std::string>> ranked;
  for (const std::string& name : spellings) {
    Holders& holders = by_name[name];
    const std::size_t writers = std::exchange(holders, {}).size();
    for (const Source* source : sources) {
      const NodeField field = source->vocabulary().find(name);
      if (field.field) holders.push_back({source, field});
    }
    ranked.emplace_back(holders.size(), writers, !has(name, "__"), name);
  }
  heap_sort(ranked, std::greater());
  Strings kept;
  for (const auto& rank : ranked) {
    const auto& name = std::get<std::string>(rank);
    const auto covers_it = [&](const std::string& other) {
      return reaches_all_of(by_name[other], by_name[name]);
    };
    if (std::ranges::any_of(kept, covers_it)) {
      by_name.erase(name);
    } else {
      kept.push_back(name);
    }
  }
}

HoldersByName holders_by_name(Sources sources) {
  HoldersByName by_name;
  for (const Source* source : sources) {
    for (const std::string& name : source->vocabulary().names())
      by_name[name].push_back({source, source->vocabulary().find(name)});
  }
  std::map<std::string, Strings> alike;
  for (const auto& [name, holders] : by_name) alike[folded_name(name)].push_back(name);
  for (const auto& [folded, spellings] : alike) {
    if (spellings.size() > 1) keep_distinct(spellings, sources, by_name);
  }
  return by_name;
}

class FieldsJob final : public Job {
 public:
  FieldsJob() { lists_fields = true; }

  MaybeProblem write(Sources sources, Report& report) override {
    Json& fields = report.body["fields"] = Json::array();
    if (!sources.empty() && sources[0]->node().dictionary) {
      for (const DictionaryEntry& entry : sources[0]->node().dictionary->entries()) {
        fields.push_back(describe(entry, sources));
      }
      return {};
    }
    for (const auto& [name, holders] : holders_by_name(sources))
      fields.push_back(describe(name, holders));
    return fields.empty() ? MaybeProblem(why_none(report.nodes)) : MaybeProblem();
  }

 private:
  static void add_conflict(const Source& source, const NodeField& held, Json& field) {
    Json& conflict = field["conflicts"].emplace_back(json_object("nodeId", source.node().id));
    conflict["type"] = type_name(held.has_whole_values ? held.mapped_type() : held.type);
    const Field& stored = held.field ? *held.field : *held.misfit;
    if (stored.near_miss) conflict["cause"] = stored.near_miss->cause;
  }

  static Json describe(const DictionaryEntry& entry, Sources sources) {
    Json field = entry.description;
    field["nodes"] = Json::array();
    for (const Source* source : sources) {
      const NodeField held = source->vocabulary().find(entry.name);
      if (held.field || held.misfit) field["nodes"].push_back(source->node().id);
      if (held.misfit) add_conflict(*source, held, field);
    }
    return field;
  }

  static Json describe(const std::string& name, const Holders& holders) {
    NetworkType type;
    for (const Holder& holder : holders) holder.field.add_to(type);
    Json field = json_object("name", name);
    field["type"] = type_name(type.type());
    for (const auto& [source, held] : holders) {
      field["nodes"].push_back(source->node().id);
      const bool is_at_odds = type.has_conflict() || held.field->near_miss;
      if (!is_at_odds || held.field->is_empty || held.mapped_type() == type.type()) continue;
      add_conflict(*source, held, field);
    }
    return field;
  }

  static Problem why_none(const std::vector<NodeStatus>& nodes) {
    std::string message = "No node offers a field.";
    for (const NodeStatus& status : nodes) {
      const std::string& cause = status.problem.message;
      message += concat({"\n", status.node->name, ": ",
                         cause.empty() ? "It lists no field of a known type." : cause.c_str()});
    }
    return {reason::no_fields, message};
  }
};

}  // namespace

JobPtr create_fields_job() { return std::make_unique<FieldsJob>(); }

}  // namespace crosstally
