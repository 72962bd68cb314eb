#include "crosstally/job/report.hpp"

namespace crosstally {

Json to_json(const NodeStatus& status) {
  Json json = json_object("nodeId", status.node->id);
  json["name"] = status.node->name;
  json["status"] = status.status;
  write_bounds(json, "hits", status.hits);
  json["errors"] = status.problem.message;
  if (!status.problem.code.empty()) json["reason"] = status.problem.code;
  json["tookMs"] = status.took_ms;
  json["missingFields"] = status.missing_fields;
  if (status.as_of) json["asOf"] = json_number(*status.as_of);
  return json;
}

std::string report_text(const Report& report) {
  Json nodes = Json::array();
  for (const NodeStatus& status : report.nodes) nodes.push_back(to_json(status));
  return concat({R"({"body":)", dump(report.body), R"(,"nodes":)", dump(nodes), "}"});
}

}  // namespace crosstally
