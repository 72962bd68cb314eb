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
  const auto found = members.find(canonical_name(field.field->name));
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
    tracks_.push_back({.node = node});
    if (request.backward) tracks_.back().from = {.rank = {}, .is_end = true};
  }
  query_ = dump(query);
}

bool Pager::resume() {
  if (request_.cursor.empty()) return true;
  auto cursor = read_cursor(request_.cursor, query_, tracks_.size());
  if (!cursor) return false;
  if (!request_.backward) cursor->before[cursor->owner] = std::move(cursor->after);
  for (std::size_t i = 0; i < tracks_.size(); ++i) tracks_[i].from = std::move(cursor->before[i]);
  return true;
}

HitsSpec Pager::plan(Source& source, Track& track) const {
  const Vocabulary& vocabulary = source.vocabulary();
  HitsSpec spec{.highlight = request_.highlight && !request_.text.empty()};
  track.is_sorted_by.clear();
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
    track.is_sorted_by.push_back(spec.sort.size() > before);
  }

  track.fields = request_.fields.value_or(std::vector<ShownField>());
  for (const std::string& name : request_.fields ? Strings() : vocabulary.names()) {
    // A field under another, such as `title.keyword`, repeats it.
    const bool is_twin = has(name, ".") && vocabulary.find(name.substr(0, name.rfind('.'))).field;
    const bool is_column = !is_twin && vocabulary.find(name).field->nested_path.empty();
    if (is_column && track.fields.size() < limits::shown_fields)
      track.fields.push_back({name, name});
  }
  for (const ShownField& shown : track.fields) {
    if (const Field* field = vocabulary.find(shown.field).field) {
      spec.fields.push_back(*field);
    } else {
      source.note_lacking(shown.field);
    }
  }
  return spec;
}

const Question* Pager::start(Source& source, const ScopePtr& scope) {
  for (Track& track : tracks_) {
    if (track.node != source.index() || request_.count == 0) continue;
    // One more than a page can take, to see what follows it.
    const std::size_t wanted = request_.offset + request_.count + 1;
    track.lane = std::make_unique<Lane>(source, scope, plan(source, track), track.from,
                                        request_.backward, wanted);
    return track.lane->first_question();
  }
  return nullptr;
}

void Pager::attach(Sources sources) {
  for (Track& track : tracks_) {
    track.source = nullptr;
    for (Source* source : sources) {
      if (source->index() == track.node && track.lane) track.source = source;
    }
  }
}

void Pager::refine(Sources sources) {
  attach(sources);
  for (const Track& track : tracks_) {
    if (track.source) track.lane->refine();
  }
}

Json Pager::key_of(const Track& track, std::size_t row) const {
  Place place = track.lane->place(row);
  const double weight = request_.weights[track.node];
  const auto is_plain = [&](const OrderKey& key) { return key.field != score_field; };
  if (place.sort.size() == request_.order.size() && std::ranges::all_of(request_.order, is_plain) &&
      !is_among(false, track.is_sorted_by)) {
    return std::move(place.sort);
  }
  Json key = Json::array();
  std::size_t sorted = 0;
  for (std::size_t i = 0; i < request_.order.size(); ++i) {
    Json value = track.is_sorted_by[i] ? std::move(place.sort[sorted++]) : Json();
    const std::string& field = request_.order[i].field;
    if (i == 0 && request_.fuses_ranks) {
      // In the order of weight / (constant + rank), and safe for any rank.
      value = -(rank_constant + 1 + track.lane->rank(row)) / weight;
    } else if (field == score_field && value.is_number()) {
      value = value.get<double>() * weight;
    } else if (field == id_field) {
      value = place.id;
    }
    key.push_back(std::move(value));
  }
  return key;
}

Json Pager::describe(const Track& track, std::size_t row) const {
  const Vocabulary& vocabulary = track.source->vocabulary();
  const Place place = track.lane->place(row);
  Json content = track.lane->content(row);
  Json hit = json_object("nodeId", track.source->node().id);
  hit["id"] = place.id;
  const auto score = request_.text.empty() ? std::nullopt : place.score.number();
  hit["score"] = score ? Json(*score) : Json();

  Json& fields = hit["fields"] = Json::object();
  for (const ShownField& shown : track.fields) {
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
  for (const ShownField& shown : track.fields) add(shown);
  for (const std::string& name : vocabulary.names()) add({name, name});
  return hit;
}

std::string Pager::cursor_at(const std::vector<Pick>& picks, std::size_t pick) const {
  std::vector<std::size_t> passed(tracks_.size());
  for (std::size_t i = 0; i < pick; ++i) ++passed[picks[i].list];
  Cursor cursor{.owner = picks[pick].list};
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    const Track& track = tracks_[i];
    // A partial answer does not tell where the node's hits end, or how many it has.
    const bool has_moved = track.source && (passed[i] > 0 || !track.lane->is_partial());
    cursor.before.push_back(has_moved ? track.lane->position_after(passed[i]) : track.from);
  }
  cursor.after = tracks_[cursor.owner].lane->position_after(passed[cursor.owner] + 1);
  if (request_.backward) std::swap(cursor.after, cursor.before[cursor.owner]);
  return write_cursor(cursor, query_);
}

void Pager::report_skips(Report& report) const {
  for (const Track& track : tracks_) {
    Problem& problem = report.nodes[track.node].problem;
    if (!track.from.has_skipped || !problem.code.empty()) continue;
    problem = {reason::partial,
               "The node answered an earlier page only in part, so some of its hits may have been "
               "passed over. Ask for that page again, or start from the first."};
    report.complete = false;
  }
}

void Pager::write(Sources sources, Json& body) {
  SortedLists lists{
      .is_reversed = request_.backward,
      .key_of = [this](std::size_t list, std::size_t row) { return key_of(tracks_[list], row); }};
  for (const OrderKey& key : request_.order) lists.descending.push_back(key.descending);
  Json& max_score = body["maxScore"];
  const auto note_score = [&](const Json& score) {
    if (!request_.text.empty() && max_score < score) max_score = score;
  };
  attach(sources);
  for (const Track& track : tracks_) {
    if (track.source) track.lane->take_in();
    lists.sizes.push_back(track.source ? track.lane->size() : 0);
    const Hits* hits = track.source ? track.lane->first_question()->answer()->hits.get() : nullptr;
    if (hits && hits->max_score) note_score(*hits->max_score);
  }

  const std::size_t reach = request_.offset + request_.count;
  const std::vector<Pick> picks = merge_hits(lists, reach + 1);
  const std::size_t end = std::min(picks.size(), reach);
  const std::size_t begin = std::min(request_.offset, end);
  for (std::size_t i = begin; i < end; ++i) {
    const Pick& pick = picks[request_.backward ? end - 1 - i : i];
    body["hits"].push_back(describe(tracks_[pick.list], pick.row));
    note_score(body["hits"].back()["score"]);
  }

  Json& page = body["pageInfo"];
  const bool back = request_.backward;
  const bool is_resumed = !request_.cursor.empty();
  page[back ? "hasPreviousPage" : "hasNextPage"] =
      picks.size() > reach || (request_.count == 0 && !is_resumed && body["totalCount"] > reach);
  page[back ? "hasNextPage" : "hasPreviousPage"] = is_resumed || begin > 0;
  if (begin < end) {
    page[back ? "endCursor" : "startCursor"] = cursor_at(picks, begin);
    page[back ? "startCursor" : "endCursor"] = cursor_at(picks, end - 1);
  } else if (is_resumed) {
    // Nodes that failed may have more, so the caller keeps a way to go on.
    page[back ? "startCursor" : "endCursor"] = request_.cursor;
  }
}

}  // namespace crosstally
