#include "crosstally/base/limits.hpp"
#include "crosstally/kinds/couchbase/fts.hpp"
#include "crosstally/kinds/couchbase/protocol.hpp"

namespace crosstally {
namespace {

constexpr std::size_t default_fts_size = 10;

void read_sort_item(const Input& item, FtsRequest& fts) {
  std::string by;
  if (item.json().is_string()) {
    by = item.text();
    fts.descending.push_back(by.starts_with('-'));
    if (by.starts_with('-') || by.starts_with('+')) by.erase(0, 1);
  } else {
    by = "_" + item["by"].text();
    fts.descending.push_back(item["desc"].flag_or(false));
  }
  fts.keys.push_back(by == "_score" ? FtsKey::score : by == "_id" ? FtsKey::id : FtsKey::field);
}

void read_fts_cursor(const Input& request, FtsRequest& fts) {
  for (const std::string_view name : {"search_after", "search_before"}) {
    const Input cursor = request[name];
    if (cursor.json().empty()) continue;
    if (!fts.cursor_name.empty() || fts.from > 0) {
      cursor.reject(
          "cannot be used with from, or with the other of search_after and search_before.");
    }
    fts.cursor_name = name;
    Strings values;
    for (const Input& value : cursor.items()) values.push_back(value.text_or(""));
    if (values.size() == fts.keys.size() + 1 && fts.keys.back() == FtsKey::id) {
      fts.cursor_node = values.back();
      values.pop_back();
    }
    if (values.size() != fts.keys.size())
      return cursor.reject("must have one value for each sort key.");
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (fts.keys[i] != FtsKey::score || parse_number(values[i])) continue;
      cursor.reject("must give the hit's score, as text, in place of \"_score\".");
    }
    fts.sent[name] = values;
  }
}

// Nodes are asked for every term: a list that is cut before the merge can lose the commonest.
void read_fts_facets(const Input& facets, FtsRequest& fts) {
  if (facets.json().size() > limits::aggregations) return facets.reject("has too many entries.");
  for (const auto& [name, facet] : facets.members()) {
    facet["field"].text();
    if (!facet["size"]) facet["size"].expected("a whole number");
    facet["size"].whole_or(0, 0, INT32_MAX);
    for (const std::string_view list : std::span(couchbase::facet_lists).subspan(1)) {
      Strings names;
      for (const Input& range : facet[list].items()) names.push_back(range["name"].text());
      sort_unique(names);
      if (names.size() < facet[list].json().size()) facet[list].reject("repeats a name.");
    }
    if (facets.failed()) return;
    fts.facets[name] = facet.json();
    (fts.sent["facets"][name] = facet.json())["size"] = couchbase::all_terms;
  }
}

}  // namespace

FtsRequest read_fts_request(const Input& request) {
  FtsRequest fts{.sent = Json::object()};
  if (!request["query"].json().is_object()) request["query"].expected("a Couchbase query");
  fts.query = leaf(Op::native, couchbase::kind_name, {dump(request["query"].json())});
  for (const std::string_view name : {"fields", "highlight", "explain", "includeLocations", "score",
                                      "collections", "ctl", "params"}) {
    if (request[name]) fts.sent[name] = request[name].json();
  }
  // Anything else, such as `knn`, would change what a merge must do.
  request.allow_only({"query", "size", "from", "limit", "offset", "sort", "search_after",
                      "search_before", "facets", "fields", "highlight", "explain",
                      "includeLocations", "score", "collections", "ctl", "params", "nodesFilter"});
  fts.size = request[request["size"] ? "size" : "limit"].whole_or(default_fts_size, 0,
                                                                  limits::hits_window);
  fts.from = request[request["from"] ? "from" : "offset"].whole_or(0, 0, limits::hits_window);
  if (fts.from + fts.size > limits::hits_window) {
    request.reject(concat({"reaches past hit ", format_count(limits::hits_window),
                           " by from and size: page further with search_after."}));
  }
  const Input timeout = request["ctl"]["timeout"];
  fts.timeout_ms = timeout.json() == 0 ? 0 : timeout.positive_or(0);

  if (request["sort"].json().size() > limits::sort_keys)
    request["sort"].reject("has too many keys.");
  Json& sort = fts.sent["sort"];
  for (const Input& item : request["sort"].items()) {
    read_sort_item(item, fts);
    sort.push_back(item.json());
  }
  const auto add_key = [&](FtsKey key, std::string_view item) {
    fts.keys.push_back(key);
    fts.descending.push_back(item.starts_with('-'));
    sort.push_back(item);
  };
  if (fts.keys.empty()) add_key(FtsKey::score, "-_score");
  fts.own_keys = fts.keys.size();
  read_fts_cursor(request, fts);
  // Without it, a node orders ties by chance. A cursor has no value for a key that we add.
  if (!is_among(FtsKey::id, fts.keys) && fts.cursor_name.empty()) add_key(FtsKey::id, "_id");
  read_fts_facets(request["facets"], fts);
  return fts;
}

}  // namespace crosstally
