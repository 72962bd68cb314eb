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
  std::string text = concat({"[", dump(report.body), ",", dump(report.packed_lists)});
  for (const NodeStatus& node : report.nodes) {
    text += ',';
    if (node.status == "OK" && node.problem.code.empty() && node.missing_fields.empty()) {
      text.append(format_count(node.hits)).append(1, ',').append(format_count(node.took_ms));
    } else {
      text.append(dump(to_json(node))).append(",0");
    }
  }
  text += ']';
  return text;
}

}  // namespace crosstally
