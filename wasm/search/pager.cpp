#include "crosstally/search/pager.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"

namespace crosstally {
namespace {

// Reciprocal rank fusion's usual constant. It sets how far a weight moves a node's hits.
constexpr double rank_constant = 60;

MaybeProblem check_comparable(const NodeField& field, std::string_view name) {
  const bool is_retyped = field.field->is_numeric() && !field.network.is_numeric();
  if (!field.value_map && !is_retyped) return {};
  return Problem{
      reason::unsupported,
      concat({"The node cannot sort by ", quote(name), " as the others do: ",
              field.value_map ? "valueMap renames its values." : "it stores another type."})};
}

// A stored value as the caller should see it.
void present(Json& value, const NameMap* value_map) {
  if (value.is_array()) {
    for (Json& item : value) present(item, value_map);
    return;
  }
  const bool is_too_long = value.is_number_integer() &&
                           std::abs(value.get<double>()) > static_cast<double>(limits::count);
  if (!is_too_long && (!value_map || value.is_null())) return;
  if (!value.is_string()) value = dump(value);
  if (!value_map) return;
  const auto mapped = value_map->find(value.get_ref<const std::string&>());
  if (mapped != value_map->end()) value = mapped->second;
}

Json* member_for(Json& members, const NodeField& field) {
  if (!field.field) return nullptr;
  auto found = members.find(field.field->name);
  if (found == members.end()) found = members.find(canonical_name(field.field->name));
  return found == members.end() || found->is_null() ? nullptr : &*found;
}

}  // namespace

Pager::Pager(const SearchRequest& request, const std::vector<std::size_t>& nodes,
             const Filter& filter, const Config& config)
    : request_(request) {
  Json query = Json::array(
      {fingerprint(filter), fingerprint(combine(Op::all_of, request.text)), request.fuses_ranks});
  for (const OrderKey& key : request.order)
    query.push_back(Json::array({key.field, key.descending}));
  for (const std::size_t node : nodes) {
    query.push_back(Json::array({config.nodes[node].id, request.weights[node]}));
    nodes_.push_back({.node = node});
    if (request.backward) nodes_.back().from = {.rank = {}, .is_end = true};
  }
  query_ = dump(query);
}

bool Pager::resume() {
  if (request_.cursor.empty()) return true;
  auto cursor = read_cursor(request_.cursor, query_, nodes_.size());
  if (!cursor) return false;
  if (!request_.backward) cursor->before[cursor->owner] = std::move(cursor->after);
  for (std::size_t i = 0; i < nodes_.size(); ++i) nodes_[i].from = std::move(cursor->before[i]);
  return true;
}

HitsSpec Pager::plan(Source& source, PagedNode& paged) const {
  const Vocabulary& vocabulary = source.vocabulary();
  HitsSpec spec{.highlight = request_.highlight && !request_.text.empty()};
  paged.is_sorted_by.clear();
  for (const OrderKey& key : request_.order) {
    const std::size_t before = spec.sort.size();
    if (key.field == score_field) {
      if (source.node().can.scores && !request_.text.empty()) {
        spec.sort.push_back({{.name = key.field, .type = FieldType::number}, key.descending});
      }
    } else if (const NodeField field = vocabulary.find(key.field); field.field) {
      if (auto problem = check_comparable(field, key.field)) source.fail(std::move(*problem));
      spec.sort.push_back({*field.field, key.descending});
      spec.sort.back().field.type = field.type;
    } else if (key.field != id_field) {
      source.note_lacking(key.field);
    }
    paged.is_sorted_by.push_back(spec.sort.size() > before);
  }

  paged.fields = request_.fields.value_or(std::vector<ShownField>());
  for (const std::string& name : request_.fields ? Strings() : vocabulary.names()) {
    // A field under another, such as `title.keyword`, repeats it. A file has no such twins.
    const bool is_twin = !source.node().can.external && has(name, ".") &&
                         vocabulary.find(name.substr(0, name.rfind('.'))).field;
    const bool is_column = !is_twin && vocabulary.find(name).field->nested_path.empty();
    if (is_column && paged.fields.size() < limits::shown_fields)
      paged.fields.push_back({name, name});
  }
  for (const ShownField& shown : paged.fields) {
    if (const Field* field = vocabulary.find(shown.field).field) {
      spec.fields.push_back(*field);
    } else {
      source.note_lacking(shown.field);
    }
  }
  return spec;
}

const Question* Pager::start(Source& source, const ScopePtr& scope) {
  for (PagedNode& paged : nodes_) {
    if (paged.node != source.index() || request_.count == 0) continue;
    // One more than a page can take, to see what follows it.
    const std::size_t wanted = request_.offset + request_.count + 1;
    paged.hits = std::make_unique<NodeHits>(source, scope, plan(source, paged), paged.from,
                                            request_.backward, wanted);
    return paged.hits->first_question();
  }
  return nullptr;
}

void Pager::attach(Sources sources) {
  for (PagedNode& paged : nodes_) {
    paged.source = nullptr;
    for (Source* source : sources) {
      if (source->index() == paged.node && paged.hits) paged.source = source;
    }
  }
}

void Pager::refine(Sources sources) {
  attach(sources);
  for (const PagedNode& paged : nodes_) {
    if (paged.source) paged.hits->refine();
  }
}

Json Pager::key_of(const PagedNode& paged, std::size_t row) const {
  Place place = paged.hits->place(row);
  const double weight = request_.weights[paged.node];
  const auto is_plain = [&](const OrderKey& key) { return key.field != score_field; };
  if (place.sort.size() == request_.order.size() && std::ranges::all_of(request_.order, is_plain) &&
      !is_among(false, paged.is_sorted_by)) {
    return std::move(place.sort);
  }
  Json key = Json::array();
  std::size_t sorted = 0;
  for (std::size_t i = 0; i < request_.order.size(); ++i) {
    Json value = paged.is_sorted_by[i] ? std::move(place.sort[sorted++]) : Json();
    const std::string& field = request_.order[i].field;
    if (i == 0 && request_.fuses_ranks) {
      // This sorts as weight / (constant + rank) does, and never divides by a rank.
      value = -(rank_constant + 1 + paged.hits->rank(row)) / weight;
    } else if (field == score_field && value.is_number()) {
      value = value.get<double>() * weight;
    } else if (field == id_field) {
      value = place.id;
    }
    key.push_back(std::move(value));
  }
  return key;
}

Json Pager::describe(const PagedNode& paged, std::size_t row) const {
  const Vocabulary& vocabulary = paged.source->vocabulary();
  const Place place = paged.hits->place(row);
  Json content = paged.hits->content(row);
  Json hit = json_object("nodeId", paged.source->node().id);
  hit["id"] = place.id;
  const auto score = request_.text.empty() ? std::nullopt : place.score.number();
  hit["score"] = score ? Json(*score) : Json();

  Json& fields = hit["fields"] = Json::object();
  for (const ShownField& shown : paged.fields) {
    const NodeField field = vocabulary.find(shown.field);
    if (const Json* value = member_for(content["fields"], field)) {
      present(fields[shown.spelling] = *value, field.value_map);
    }
  }
  if (!request_.highlight) return hit;

  Json& highlights = hit["highlights"] = Json::object();
  const auto add = [&](const ShownField& shown) {
    Json* found = member_for(content["highlights"], vocabulary.find(shown.field));
    if (found) highlights[shown.spelling] = std::exchange(*found, nullptr);
  };
  if (content["highlights"].empty()) return hit;
  for (const ShownField& shown : request_.highlighted) add(shown);
  if (!request_.highlighted.empty()) return hit;
  for (const ShownField& shown : paged.fields) add(shown);
  for (const std::string& name : vocabulary.names()) add({name, name});
  return hit;
}

// A merge key as the caller should see it: with the node's own score, and booleans as booleans.
Json Pager::sort_values(const PagedNode& paged, Json key, const Json& score) const {
  for (std::size_t i = 0; i < request_.order.size(); ++i) {
    const std::string& name = request_.order[i].field;
    if (name == score_field) {
      key[i] = score;
    } else if (paged.is_sorted_by[i] && key[i].is_string() &&
               paged.source->vocabulary().find(name).type == FieldType::boolean) {
      key[i] = key[i] == "true";
    }
  }
  present(key, nullptr);
  return key;
}

Position Pager::position_after(const PagedNode& paged, std::size_t rows) const {
  // A partial answer does not tell where the node's hits end, or how many it has.
  const bool has_moved = paged.source && (rows > 0 || !paged.hits->is_partial());
  return has_moved ? paged.hits->position_after(rows) : paged.from;
}

// The cursors of the rows from `begin` on. Those between the first and the last are empty unless
// the request asks for them, since each is as long as the network is large.
Strings Pager::cursors_of(std::span<const MergedRow> merged, std::size_t begin) const {
  CursorWriter writer(query_, nodes_.size());
  std::vector<std::size_t> passed(nodes_.size());
  std::vector<bool> is_current(nodes_.size());
  Strings cursors(merged.size() - begin);
  for (std::size_t i = 0; i < merged.size(); ++i) {
    const std::size_t owner = merged[i].list;
    const bool is_edge = i == begin || i + 1 == merged.size();
    if (i >= begin && (is_edge || request_.cursors)) {
      for (std::size_t node = 0; node < nodes_.size(); ++node) {
        if (is_current[node] || node == owner) continue;
        writer.set_before(node, position_after(nodes_[node], passed[node]));
        is_current[node] = true;
      }
      Position before = position_after(nodes_[owner], passed[owner]);
      Position after = position_after(nodes_[owner], passed[owner] + 1);
      if (request_.backward) std::swap(before, after);
      writer.set_before(owner, before);
      cursors[i - begin] = writer.write(owner, after);
    }
    ++passed[owner];
    is_current[owner] = false;
  }
  return cursors;
}

void Pager::report_skips(Report& report) const {
  for (const PagedNode& paged : nodes_) {
    Problem& problem = report.nodes[paged.node].problem;
    if (!paged.from.has_skipped || !problem.code.empty()) continue;
    problem = {reason::partial,
               "The node answered an earlier page only in part, so some of its hits may have been "
               "passed over. Ask for that page again, or start from the first."};
    report.complete = false;
  }
}

void Pager::write(Sources sources, Json& body) {
  SortedLists lists{
      .is_reversed = request_.backward,
      .key_of = [this](std::size_t list, std::size_t row) { return key_of(nodes_[list], row); }};
  for (const OrderKey& key : request_.order) lists.descending.push_back(key.descending);
  Json& max_score = body["maxScore"];
  const auto note_score = [&](const Json& score) {
    if (!request_.text.empty() && max_score < score) max_score = score;
  };
  attach(sources);
  for (const PagedNode& paged : nodes_) {
    if (paged.source) paged.hits->read_batch();
    lists.sizes.push_back(paged.source ? paged.hits->size() : 0);
    const Answer* first = paged.source ? paged.hits->first_question()->answer() : nullptr;
    if (first && first->hits && first->hits->max_score) note_score(*first->hits->max_score);
  }

  const std::size_t reach = request_.offset + request_.count;
  std::vector<MergedRow> merged = merge_hits(lists, reach + 1);
  const std::size_t end = std::min(merged.size(), reach);
  const std::size_t begin = std::min(request_.offset, end);
  const Strings cursors = cursors_of(std::span(merged).first(end), begin);
  Json& hits = body["hits"] = Json::array();
  for (std::size_t shown = begin; shown < end; ++shown) {
    const std::size_t i = request_.backward ? end - 1 - shown : shown;
    const PagedNode& paged = nodes_[merged[i].list];
    Json hit = describe(paged, merged[i].row);
    hit["sort"] = sort_values(paged, std::move(merged[i].key), hit["score"]);
    if (request_.cursors) hit["cursor"] = cursors[i - begin];
    note_score(hit["score"]);
    hits.push_back(std::move(hit));
  }

  Json& page = body["pageInfo"];
  page["startCursor"] = page["endCursor"] = nullptr;
  const bool back = request_.backward;
  const bool is_resumed = !request_.cursor.empty();
  page[back ? "hasPreviousPage" : "hasNextPage"] =
      merged.size() > reach || (request_.count == 0 && !is_resumed && body["totalCount"] > reach);
  page[back ? "hasNextPage" : "hasPreviousPage"] = is_resumed || begin > 0;
  if (begin < end) {
    page[back ? "endCursor" : "startCursor"] = cursors.front();
    page[back ? "startCursor" : "endCursor"] = cursors.back();
  } else if (is_resumed) {
    // A node that failed may have more hits, so the caller gets its cursor back to try again.
    page[back ? "startCursor" : "endCursor"] = request_.cursor;
  }
}

}  // namespace crosstally
