#include "crosstally/search/pager.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/kinds/replies.hpp"
#include "crosstally/search/shown_value.hpp"

namespace crosstally {
namespace {

// Reciprocal rank fusion's usual constant. It sets how far a weight moves a node's hits.
constexpr double rank_constant = 60;

// With more parts, a node is first asked which of them have records.
constexpr std::size_t few_parts = 4;

MaybeProblem check_comparable(const NodeField& field, std::string_view name) {
  const bool is_retyped = field.field->is_numeric() && !field.network.is_numeric();
  if (!is_retyped || field.mapping) return {};
  return Problem{reason::unsupported, concat({"The node cannot sort by ", quote(name),
                                              " as the others do: it stores another type."})};
}

Problem too_many_parts() {
  return {reason::unsupported,
          concat({"The node cannot sort by these fields: their mapped values combine in more than "
                  "the limit of ",
                  format_count(limits::order_parts), " ways."})};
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
    std::vector<OrderPart> parts = order_parts(request, config.nodes[node]);
    if (parts.empty()) parts.emplace_back();
    for (OrderPart& part : parts) {
      query.push_back(Json::array({config.nodes[node].id, request.weights[node]}));
      parts_.push_back({.node = node, .part = std::move(part)});
      if (request.backward) parts_.back().from = {.rank = {}, .is_end = true};
    }
  }
  query_ = dump(query);
}

bool Pager::resume() {
  if (request_.cursor.empty()) return true;
  auto cursor = read_cursor(request_.cursor, query_, parts_.size());
  if (!cursor) return false;
  if (!request_.backward) cursor->before[cursor->owner] = std::move(cursor->after);
  for (std::size_t i = 0; i < parts_.size(); ++i) parts_[i].from = std::move(cursor->before[i]);
  return true;
}

HitsSpec Pager::plan(Source& source, PagedPart& paged) const {
  const Vocabulary& vocabulary = source.vocabulary();
  HitsSpec spec{.highlight = request_.highlight && !request_.text.empty(), .paths = request_.paths};
  paged.is_sorted_by.clear();
  paged.order_fields.clear();
  for (const OrderKey& key : request_.order) {
    const std::size_t before = spec.sort.size();
    const bool is_fixed = paged.part.keys[paged.order_fields.size()].has_value();
    const NodeField& field = paged.order_fields.emplace_back(vocabulary.find(key.field));
    if (key.field == score_field) {
      if (source.node().can.scores && !request_.text.empty()) {
        spec.sort.push_back({{.name = key.field, .type = FieldType::number}, key.descending});
      }
    } else if (field.field && !is_fixed) {
      if (auto problem = check_comparable(field, key.field)) source.fail(std::move(*problem));
      const bool is_reversed = field.converts() && field.mapping->conversion.is_reversed();
      spec.sort.push_back({*field.field, key.descending != is_reversed});
      spec.sort.back().field.type = field.type;
    } else if (!field.field && key.field != record_id_field) {
      source.note_lacking(key.field);
    }
    paged.is_sorted_by.push_back(spec.sort.size() > before);
  }

  const bool shows_nested = spec.paths && source.node().can.nested_hits;
  paged.fields = request_.fields.value_or(std::vector<ShownField>());
  for (const std::string& name : request_.fields ? Strings() : vocabulary.names()) {
    // A field under another, such as `title.keyword`, repeats it. A file has no such twins.
    const bool is_twin = !source.node().can.external && has(name, ".") &&
                         vocabulary.find(name.substr(0, name.rfind('.'))).field;
    const bool is_column =
        !is_twin && (shows_nested || vocabulary.find(name).field->nested_path.empty());
    if (is_column && paged.fields.size() < limits::shown_fields)
      paged.fields.push_back({name, name});
  }
  paged.node_fields.clear();
  for (const ShownField& shown : paged.fields) {
    if (const Field* field = paged.node_fields.emplace_back(vocabulary.find(shown.field)).field) {
      if (std::ranges::count(spec.fields, field->name, &Field::name) == 0)
        spec.fields.push_back(*field);
    } else {
      source.note_lacking(shown.field);
    }
  }
  return spec;
}

// One more than a page can take, to see what follows it.
std::size_t Pager::wanted() const { return request_.offset + request_.count + 1; }

std::span<Pager::PagedPart> Pager::parts_of(const Source& source) {
  const auto first = std::ranges::find(parts_, source.index(), &PagedPart::node);
  const auto is_own = [&](const PagedPart& paged) { return paged.node == source.index(); };
  return {first, std::find_if_not(first, parts_.end(), is_own)};
}

void Pager::fetch(Source& source, PagedPart& paged) const {
  const Filter& filter = paged.part.filter;
  const ScopePtr scope = filter.is_everything() ? paged.scope : source.narrow(paged.scope, filter);
  paged.hits = std::make_unique<NodeHits>(source, scope, plan(source, paged), paged.from,
                                          request_.backward, wanted());
}

const Question* Pager::start(Source& source, const ScopePtr& scope) {
  const std::span<PagedPart> parts = parts_of(source);
  if (parts.empty() || request_.count == 0) return nullptr;
  if (parts[0].part.keys.size() < request_.order.size()) {
    source.fail(too_many_parts());
    return nullptr;
  }
  for (PagedPart& paged : parts) {
    paged.scope = scope;
    paged.hits.reset();
    if (parts.size() <= few_parts) {
      fetch(source, paged);
    } else {
      paged.size = source.ask_count(source.narrow(scope, paged.part.rough));
    }
  }
  return parts.size() == 1 ? parts[0].hits->first_question() : nullptr;
}

// Fetches the parts that have records, in turn, until those seem enough for the page. Where they
// prove not to be, the next call fetches more.
void Pager::fetch_needed_parts(Source& source) {
  const std::span<PagedPart> parts = parts_of(source);
  double found = 0;
  std::optional<std::size_t> last_turn;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    PagedPart& paged = parts[request_.backward ? parts.size() - 1 - i : i];
    if (!paged.size || !paged.size->answer()) return;
    const auto size = static_cast<double>(paged.size->readable());
    const double passed = paged.from.rank.value_or(size);
    const double left = request_.backward ? passed : size - passed;
    const bool is_done = size == 0 || (left <= 0 && (request_.backward || paged.from.is_end));
    const std::optional<std::size_t>& turn = paged.part.turn;
    if (is_done || (turn && turn != last_turn && found >= static_cast<double>(wanted()))) continue;
    if (!paged.hits) fetch(source, paged);
    if (!turn) continue;
    last_turn = turn;
    found += paged.hits->is_ready() ? static_cast<double>(paged.hits->size()) : std::max(left, 0.0);
  }
}

void Pager::attach(Sources sources) {
  for (PagedPart& paged : parts_) {
    paged.source = nullptr;
    for (Source* source : sources) {
      if (source->index() == paged.node && paged.hits) paged.source = source;
    }
  }
}

void Pager::refine(Sources sources) {
  attach(sources);
  for (const PagedPart& paged : parts_) {
    if (paged.source) paged.hits->refine();
  }
  for (Source* source : sources) fetch_needed_parts(*source);
}

Json Pager::key_of(const PagedPart& paged, std::size_t row) const {
  Place place = paged.hits->place(row);
  const double weight = request_.weights[paged.node];
  const auto is_plain = [&](const OrderKey& key) { return key.field != score_field; };
  if (place.sort.size() == request_.order.size() && std::ranges::all_of(request_.order, is_plain) &&
      !is_among(false, paged.is_sorted_by) &&
      std::ranges::none_of(paged.order_fields, &NodeField::converts)) {
    return std::move(place.sort);
  }
  Json key = Json::array();
  std::size_t sorted = 0;
  for (std::size_t i = 0; i < request_.order.size(); ++i) {
    Json value = paged.is_sorted_by[i] ? std::move(place.sort[sorted++])
                                       : paged.part.keys[i].value_or(Json());
    const std::string& field = request_.order[i].field;
    if (i == 0 && request_.fuses_ranks) {
      // This sorts as weight / (constant + rank) does, and never divides by a rank.
      value = -(rank_constant + 1 + paged.hits->rank(row)) / weight;
    } else if (field == score_field && value.is_number()) {
      value = value.get<double>() * weight;
    } else if (field == record_id_field) {
      value = place.id;
    } else if (const NodeField& own = paged.order_fields[i]; value.is_number() && own.converts()) {
      value = json_number(own.to_network(as_written(value.get<double>(), *own.field)));
    }
    key.push_back(std::move(value));
  }
  return key;
}

Json Pager::describe(const PagedPart& paged, std::size_t row) const {
  const Vocabulary& vocabulary = paged.source->vocabulary();
  const Place place = paged.hits->place(row);
  Json content = paged.hits->content(row);
  Json hit = json_object("nodeId", paged.source->node().id);
  hit["id"] = place.id;
  const auto score = request_.text.empty() ? std::nullopt : place.score.number();
  hit["score"] = score ? Json(*score) : Json();

  Json& fields = hit["fields"] = Json::object();
  Json& stored_fields = content["fields"];
  for (std::size_t i = 0; i < paged.fields.size(); ++i) {
    const ShownField& shown = paged.fields[i];
    const NodeField& field = paged.node_fields[i];
    const Json* stored = member_for(stored_fields, field);
    Json value = stored ? shown_value(*stored, field) : Json();
    if (value.is_null()) continue;
    fields[shown.spelling] = std::move(value);
    const Json* paths = request_.paths ? member_for(content["paths"], field) : nullptr;
    if (paths) hit["paths"][shown.spelling] = *paths;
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
Json Pager::sort_values(const PagedPart& paged, Json key, const Json& score) const {
  for (std::size_t i = 0; i < request_.order.size(); ++i) {
    Json value = request_.order[i].field == score_field ? score : value_of_key(std::move(key[i]));
    const bool is_boolean = paged.order_fields[i].mapped_type() == FieldType::boolean;
    if (is_boolean && (value == "true" || value == "false")) value = value == "true";
    key[i] = shown_value(std::move(value), {});
  }
  return key;
}

Position Pager::position_after(const PagedPart& paged, std::size_t rows) const {
  // A partial answer does not tell where the node's hits end, or how many it has.
  const bool has_moved = paged.source && (rows > 0 || !paged.hits->is_partial());
  return has_moved ? paged.hits->position_after(rows) : paged.from;
}

// The cursors of the rows from `begin` on. Those between the first and the last are empty unless
// the request asks for them, since each is as long as the network is large.
Strings Pager::cursors_of(std::span<const MergedRow> merged, std::size_t begin) const {
  CursorWriter writer(query_, parts_.size());
  std::vector<std::size_t> passed(parts_.size());
  std::vector<bool> is_current(parts_.size());
  Strings cursors(merged.size() - begin);
  for (std::size_t i = 0; i < merged.size(); ++i) {
    const std::size_t owner = merged[i].list;
    const bool is_edge = i == begin || i + 1 == merged.size();
    if (i >= begin && (is_edge || request_.cursors)) {
      for (std::size_t node = 0; node < parts_.size(); ++node) {
        if (is_current[node] || node == owner) continue;
        writer.set_before(node, position_after(parts_[node], passed[node]));
        is_current[node] = true;
      }
      Position before = position_after(parts_[owner], passed[owner]);
      Position after = position_after(parts_[owner], passed[owner] + 1);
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
  for (const PagedPart& paged : parts_) {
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
      .key_of = [this](std::size_t list, std::size_t row) { return key_of(parts_[list], row); }};
  for (const OrderKey& key : request_.order) lists.descending.push_back(key.descending);
  Json& max_score = body["maxScore"];
  const auto note_score = [&](const Json& score) {
    if (!request_.text.empty() && max_score < score) max_score = score;
  };
  attach(sources);
  for (const PagedPart& paged : parts_) {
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
    const PagedPart& paged = parts_[merged[i].list];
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
