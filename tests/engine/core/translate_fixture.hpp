// One node's fields and maps, and filters in that node's terms as text that is easy to read.
#pragma once

#include "crosstally/filter/sqon.hpp"
#include "crosstally/translate/localize.hpp"
#include "helpers.hpp"

namespace crosstally::testing {

// As in "and(sex:F not(age[3,9)))".
inline std::string filter_text(const Filter& filter) {
  if (filter.is_everything()) return "everything";
  if (filter.is_nothing()) return "nothing";
  if (filter.op == Op::missing) return concat({"missing(", filter.field, ")"});
  if (filter.op == Op::range) {
    const auto& lower = filter.lower;
    const auto& upper = filter.upper;
    return concat({filter.field, lower && lower->inclusive ? "[" : "(", lower ? lower->text : "",
                   ",", upper ? upper->text : "", upper && upper->inclusive ? "]" : ")"});
  }
  if (filter.is_leaf()) {
    return concat({filter.field, filter.op == Op::terms ? ":" : "~", join(filter.values, "|")});
  }
  Strings children;
  for (const Filter& child : filter.children) children.push_back(filter_text(child));
  const std::string name = filter.op == Op::all_of    ? "and"
                           : filter.op == Op::any_of  ? "or"
                           : filter.op == Op::none_of ? "not"
                                                      : "child:" + filter.field;
  return concat({name, "(", join(children, " "), ")"});
}

inline Json sqon_clause(std::string_view op, std::string_view field, Json value) {
  return {{"op", op}, {"content", {{"fieldName", field}, {"value", std::move(value)}}}};
}

inline Json sqon_group(std::string_view op, std::vector<Json> content,
                       std::string_view pivot = {}) {
  Json group = {{"op", op}, {"content", std::move(content)}};
  if (!pivot.empty()) group["pivot"] = pivot;
  return group;
}

class TranslatedNode {
 public:
  Strings lacking;

  // `settings` are those of an Arranger node that declares its `fields`.
  explicit TranslatedNode(std::string_view settings, std::string_view network = "{}") {
    Json options = arranger_network(1);
    node_of(options, 0).update(json(settings));
    options["network"].update(json(network));
    auto config = read_config(dump(options), parse_test_url);
    if (!config) FAIL(config.error().message);
    config_ = std::move(*config);
  }

  Vocabulary vocabulary() const { return {config_.nodes[0], *config_.nodes[0].declared, types_}; }

  // The node's filter, or the message of its refusal.
  std::string read(const Json& sqon) {
    Complaint complaint{reason::invalid_request};
    Mentions mentions;
    const Filter filter = read_sqon(Input(sqon, "filters", complaint), mentions);
    if (complaint.first) return complaint.first->message;
    lacking.clear();
    return text_of(localize(filter, vocabulary(), lacking));
  }

  std::string fixed() const {
    return text_of(localize_fixed(config_.nodes[0].fixed_filter, vocabulary()));
  }

 private:
  static std::string text_of(Result<Filter> local) {
    return local ? filter_text(*local) : local.error().message;
  }

  Config config_;
  NetworkTypes types_;
};

}  // namespace crosstally::testing
