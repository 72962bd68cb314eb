// Between a list of probes, each with its own filter and text, and the plan that an external kind
// is sent.
#pragma once

#include "crosstally/base/json.hpp"

namespace crosstally::testing {

inline Json probes_in(std::string_view plan_text) {
  Json plan = Json::parse(plan_text);
  for (Json& probe : plan["probes"]) {
    probe.update(plan["scopes"][probe["scope"].get<std::size_t>()]);
    probe.erase("scope");
  }
  return plan["probes"];
}

inline std::string plan_text_of(Json probes) {
  Json plan = json_object("scopes", probes);
  std::size_t position = 0;
  for (Json& probe : probes) {
    if (probe.is_object()) probe["scope"] = position++;
  }
  plan["probes"] = std::move(probes);
  return dump(plan);
}

}  // namespace crosstally::testing
