#include "crosstally/search/request.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/plan/hits.hpp"

namespace crosstally {
namespace {

constexpr std::size_t default_page = 20;

std::vector<Input> at_most(const Input& list, std::size_t limit) {
  if (list.json().size() <= limit) return list.items();
  list.reject(concat({"has more than the limit of ", format_count(limit), " entries."}));
  return {};
}

std::vector<OrderKey> read_order(const Input& order_by, Mentions& mentions) {
  std::vector<OrderKey> order;
  Strings seen;
  for (const Input& key : at_most(order_by, limits::sort_keys)) {
    key.allow_only({"field", "direction"});
    std::string field = key["field"].text();
    const bool is_score = field == score_field;
    const std::string direction = fold_case(key["direction"].text_or(is_score ? "DESC" : "ASC"));
    if (direction != "asc" && direction != "desc") key["direction"].reject("must be ASC or DESC.");
    if (field == record_id_field && direction == "desc")
      key.reject("can only order by _id ascending.");
    if (!is_score && field != record_id_field)
      field = mention(mentions, field, key["field"].path());
    // After the id, or an earlier key on the same field, nothing is left to decide.
    if (is_among(field, seen) || is_among(record_id_field, seen)) continue;
    seen.push_back(field);
    order.push_back({std::move(field), direction == "desc"});
  }
  if (order.empty()) order.push_back({std::string(score_field), true});
  return order;
}

std::vector<double> read_weights(const Input& given, const Config& config) {
  std::vector<double> weights(config.nodes.size(), 1);
  for (const auto& [id, weight] : given.members()) {
    std::size_t node = 0;
    while (node < weights.size() && config.nodes[node].id != id) ++node;
    if (node == weights.size()) {
      weight.reject("is no node's id.");
      break;
    }
    weights[node] = weight.positive_or(1);
  }
  return weights;
}

std::vector<ShownField> read_shown(const Input& names, Mentions& mentions) {
  std::vector<ShownField> fields;
  for (const Input& name : at_most(names, limits::shown_fields)) {
    fields.push_back({mention(mentions, name.text(), name.path()), name.text()});
  }
  return fields;
}

void read_page(const Input& request, SearchRequest& search) {
  search.backward = request["last"] || request["before"];
  search.offset = request["offset"].whole_or(0, 0, limits::hits_window);
  if (search.backward && (request["first"] || request["after"] || search.offset > 0)) {
    request.reject("pages both ways: use first, after and offset, or last and before.");
  }
  search.count =
      request[search.backward ? "last" : "first"].whole_or(default_page, 0, limits::hits_window);
  if (search.offset + search.count > limits::hits_window) {
    request.reject(concat({"reaches past hit ", format_count(limits::hits_window),
                           " by offset: page further with after."}));
  }
  if (const Input cursor = request[search.backward ? "before" : "after"]) {
    search.cursor = cursor.text();
  }
}

}  // namespace

SearchRequest read_search_request(const Input& request, const Config& config, Mentions& mentions) {
  request.allow_only({"count", "text", "filters", "orderBy", "ranking", "weights", "first", "after",
                      "last", "before", "offset", "cursors", "fields", "highlight", "paths",
                      "aggregations", "nodesFilter", "include_missing",
                      "aggregations_filter_themselves"});
  SearchRequest search{.text = read_text(request["text"]),
                       .order = read_order(request["orderBy"], mentions),
                       .weights = read_weights(request["weights"], config)};
  const std::string ranking = request["ranking"].text_or("rank");
  if (ranking != "rank" && ranking != "score") request["ranking"].reject("must be rank or score.");
  search.fuses_ranks =
      ranking == "rank" && search.order[0].field == score_field && search.order[0].descending;
  read_page(request, search);
  search.cursors = request["cursors"].flag_or(false);

  search.paths = request["paths"].flag_or(false);
  if (request["fields"]) search.fields = read_shown(request["fields"], mentions);
  const Input highlight = request["highlight"];
  if (highlight.json().is_array()) search.highlighted = read_shown(highlight, mentions);
  search.highlight =
      highlight.json().is_array() ? !search.highlighted.empty() : highlight.flag_or(false);
  return search;
}

}  // namespace crosstally
