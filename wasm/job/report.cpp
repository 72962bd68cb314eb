#include "crosstally/job/report.hpp"

namespace crosstally {

Json to_json(const NodeStatus& status) {
  Json json = json_object("nodeId", status.node->id);
  json["name"] = status.node->name;
  json["status"] = status.status;
  json["hits"] = status.hits;
  json["errors"] = status.problem.message;
  if (!status.problem.code.empty()) json["reason"] = status.problem.code;
  json["tookMs"] = status.took_ms;
  json["missingFields"] = status.missing_fields;
  return json;
}

std::string report_text(const Report& report) {
  Strings nodes;
  nodes.reserve(report.nodes.size());
  for (const NodeStatus& node : report.nodes) {
    const bool is_plain =
        node.status == "OK" && node.problem.code.empty() && node.missing_fields.empty();
    nodes.push_back(
        is_plain ? concat({"[", format_count(node.hits), ",", format_count(node.took_ms), "]"})
                 : dump(to_json(node)));
  }
  return concat(
      {"[", dump(report.body), ",", dump(report.packed_lists), ",[", join(nodes, ","), "]]"});
}

}  // namespace crosstally
