#include "crosstally/job/report.hpp"

#include "crosstally/base/json_text.hpp"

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
  JsonText out;
  out.open('[').raw(dump(report.body)).open('[');
  for (const FacetReport& facet : report.facets) {
    out.open('[').string(facet.name).flag(facet.exact);
    out.raw(facet.rest.is_null() ? "null" : dump(facet.rest)).flag(facet.by_node);
    if (facet.buckets) out.count(*facet.buckets);
    out.close(']');
  }
  out.close(']');
  for (const NodeStatus& node : report.nodes) {
    if (node.status == "OK" && node.problem.code.empty() && node.missing_fields.empty()) {
      out.count(node.hits).count(node.took_ms);
    } else {
      out.raw(dump(to_json(node))).count(0);
    }
  }
  return out.close(']').take();
}

}  // namespace crosstally
