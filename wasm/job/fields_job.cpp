// `fields()`: the union of the nodes' fields.
#include "crosstally/job/job.hpp"

namespace crosstally {
namespace {

class FieldsJob final : public Job {
 public:
  FieldsJob() { lists_fields = true; }

  MaybeProblem write(Sources sources, Report& report) override {
    NetworkTypes types;
    Json holders = Json::object();
    for (const Source* source : sources) {
      for (const std::string& name : source->vocabulary().names()) {
        const NodeField field = source->vocabulary().find(name);
        field.add_to(types[name]);
        holders[name].push_back({source->node().id, type_name(field.mapped_type())});
      }
    }
    Json& fields = report.body["fields"] = Json::array();
    for (const auto& [name, type] : types) fields.push_back(describe(name, type, holders[name]));
    return types.empty() ? MaybeProblem(why_none(report.nodes)) : MaybeProblem();
  }

 private:
  static Json describe(const std::string& name, const NetworkType& type, const Json& holders) {
    Json field = json_object("name", name);
    field["type"] = type_name(type.type());
    for (const Json& holder : holders) {
      field["nodes"].push_back(holder[0]);
      if (!type.has_conflict() || holder[1] == field["type"]) continue;
      Json& conflict = field["conflicts"].emplace_back(json_object("nodeId", holder[0]));
      conflict["type"] = holder[1];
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
