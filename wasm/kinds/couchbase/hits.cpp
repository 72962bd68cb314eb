#include <bit>
#include <cmath>

#include "crosstally/kinds/couchbase/protocol.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::couchbase {
namespace {

// One of these stands for no value, whichever puts the hit at the end that was asked for.
constexpr std::string_view lowest_term("\0", 1);
constexpr std::string_view highest_term = "\U0010FFFF\U0010FFFF\U0010FFFF";

// A number or date is a blank and ten groups of seven bits, which sort as the value does.
Json decode_sort_value(std::string_view term, const Field& field) {
  if (term == lowest_term || term == highest_term) return {};
  if (field.type == FieldType::boolean) return term == "T" ? "true" : "false";
  if (!field.is_numeric()) return term;
  if (term.size() != 11 || term[0] != ' ') return {};
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  std::uint64_t bits = 0;
  for (const char group : term.substr(1)) bits = bits << 7 | static_cast<unsigned char>(group);
  bits ^= sign;
  if (field.type == FieldType::number) {
    const auto number = std::bit_cast<double>((bits & sign) != 0 ? bits ^ (sign - 1) : bits);
    return std::isfinite(number) ? Json(number) : Json();
  }
  constexpr std::int64_t per_ms = 1'000'000;
  const auto nanoseconds = static_cast<std::int64_t>(bits);
  const std::int64_t whole_ms = nanoseconds / per_ms;
  return static_cast<double>(whole_ms) + static_cast<double>(nanoseconds % per_ms) / per_ms;
}

// An index of several collections sorts by an id with four bytes in front, which number the
// collection. JSON replaces a byte past 127, and a cursor with the replacement would skip records.
bool has_garbled_id(const Json& sort, std::string_view id) {
  if (sort.empty() || !sort.back().is_string()) return false;
  const std::string_view value = sort.back().get_ref<const std::string&>();
  return value.ends_with(id) && has(value.substr(0, value.size() - id.size()), "\uFFFD");
}

class CouchbaseHits final : public Hits {
 public:
  Place place(std::size_t row, const HitsSpec& spec) const override {
    const Value hit = rows[row];
    Place place{.id = hit["id"].text(), .score = hit["score"]};
    for (const Value value : hit["sort"]) {
      const std::size_t i = place.sort.size();
      if (i == spec.sort.size()) break;
      const bool is_score = spec.sort[i].is_score();
      place.sort.push_back(is_score ? to_json(place.score)
                                    : decode_sort_value(value.text(), spec.sort[i].field));
    }
    return place;
  }

  Json mark(std::size_t row, const HitsSpec& spec) const override {
    Json mark = to_json(rows[row]["sort"]);
    if (has_garbled_id(mark, rows[row]["id"].text())) return {};
    for (std::size_t i = 0; i < spec.sort.size(); ++i) {
      // The node writes "_score" here, but wants the number back.
      if (spec.sort[i].is_score()) mark[i] = rows[row]["score"].text();
    }
    return mark;
  }

  Json content(std::size_t row, const HitsSpec& /*spec*/) const override {
    Json content;
    flatten(rows[row]["fields"], "", false, content["fields"]);
    for (const Value field : rows[row]["fragments"]) {
      for (const Value fragment : field) {
        Json highlight = read_highlight(fragment.text(), "<mark>", "</mark>", true);
        // A field that was asked for gets a fragment even where nothing matched.
        if (highlight["ranges"].empty()) continue;
        content["highlights"][canonical_name(field.name())].push_back(std::move(highlight));
      }
    }
    return content;
  }
};

// Numbers and dates stay untyped: only then do all versions take their raw values as a cursor.
Json sort_item(const SortKey& key, bool reverse) {
  Json item = json_object("by", key.is_score() ? "score" : "field");
  item["desc"] = key.descending != reverse;
  if (key.is_score()) return item;
  item["field"] = values_name(key.field);
  item["mode"] = key.descending ? "max" : "min";
  item["missing"] = reverse ? "first" : "last";
  if (!key.field.is_numeric()) item["type"] = "string";
  return item;
}

bool is_facet(Value facet) {
  for (const std::string_view list : facet_lists) {
    if (facet[list] && !facet[list].is_array()) return false;
    for (const Value bucket : facet[list]) {
      const Value key = bucket[list == facet_lists[0] ? "term" : "name"];
      if (!key.is_string() || !bucket["count"].count()) return false;
    }
  }
  return facet["total"].count() && facet["missing"].count() && facet["other"].count();
}

}  // namespace

MaybeProblem write_hits(const HitsSpec& spec, const Filter& filter, Json& body) {
  if (spec.native.is_object()) {
    for (const auto& [name, value] : spec.native.get_ref<const Json::object_t&>())
      body[name] = value;
    return {};
  }
  body["size"] = spec.limit;
  body["from"] = spec.offset;
  for (const SortKey& key : spec.sort) body["sort"].push_back(sort_item(key, spec.reverse));
  body["sort"].push_back(spec.reverse ? "-_id" : "_id");
  if (!spec.after.is_null()) body["search_after"] = spec.after;
  for (const Field& field : spec.fields) body["fields"].push_back(field.name);
  Strings searched;
  collect_text_fields(filter, searched);
  if (spec.highlight && !searched.empty()) {
    body["highlight"]["style"] = "html";
    body["highlight"]["fields"] = searched;
  }
  return check_sortable(spec);
}

Decoded<std::vector<Answer>> read_hits(const HitsSpec& spec, const Reply& reply) {
  auto hits = std::make_unique<CouchbaseHits>();
  if (auto failure = keep_reply(reply, *hits)) return *failure;
  const Value body = hits->document.root();
  std::vector<Answer> answers(1);
  if (auto failure = read_summary(reply, body, answers[0])) return *failure;
  if (auto failure = take_rows(body["hits"], "", "id", "sort", *hits)) return *failure;
  if (const auto facets = spec.native.find("facets"); facets != spec.native.end()) {
    for (const auto& [name, asked] : facets->get_ref<const Json::object_t&>()) {
      const bool is_moot = answers[0].count == 0 && !body["facets"][name];
      if (is_moot || is_facet(body["facets"][name])) continue;
      return wrong_shape(concat({"the facet ", quote(name)}));
    }
  }
  hits->max_score = body["max_score"].number();
  answers[0].keep(std::move(hits));
  return answers;
}

}  // namespace crosstally::couchbase
