// A GraphQL `search` connection with declared fields. docs/node-kinds.md lists what we assume of
// it.
#include "crosstally/base/limits.hpp"
#include "crosstally/kinds/hit_reading.hpp"
#include "crosstally/kinds/query_writing.hpp"
#include "crosstally/kinds/registry.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally {
namespace appsearch {
namespace {

constexpr std::size_t default_page_size = 100;

// The node has a cursor for each page but none for a row. So a row's mark is `[cursor, rows]`: the
// page that holds the next row, and the rows that precede it there.
Json cursor_of(const Json& mark) { return mark.is_array() && mark.size() == 2 ? mark[0] : Json(); }

std::size_t skip_of(const Json& mark) {
  const bool is_valid = mark.is_array() && mark.size() == 2 && mark[1].is_number_unsigned();
  return is_valid ? std::min(mark[1].get<std::size_t>(), limits::hits_window) : 0;
}

// Every value arrives as a string.
Json typed(Value value, FieldType type) {
  const std::string_view text = value.text();
  if (type == FieldType::boolean) return fold_case(text) == "true";
  const auto number = type == FieldType::number ? parse_number(text) : std::nullopt;
  const bool is_exact = number && (text.size() <= 15 || !is_integer_text(text));
  return is_exact ? json_number(*number) : Json(text);
}

Json sortable(Value value, FieldType type) {
  if (type == FieldType::number) {
    const auto number = parse_number(value.text());
    return number ? Json(*number) : Json();
  }
  if (type != FieldType::date)
    return type == FieldType::boolean ? fold_case(value.text()) : std::string(value.text());
  const auto span = parse_date(value.text());
  return span ? Json(span->first) : Json();
}

class AppSearchHits final : public Hits {
 public:
  Place place(std::size_t row, const HitsSpec& spec) const override {
    Place place{.id = rows[row]["id"].text()};
    for (const SortKey& key : spec.sort) {
      Json best;
      for (const Value pair : rows[row]["fields"]) {
        if (pair["field"].text() != key.field.name || !pair["value"]) continue;
        Json value = sortable(pair["value"], key.field.type);
        if (best.is_null() || (best < value) == key.descending) best = std::move(value);
      }
      place.sort.push_back(std::move(best));
    }
    return place;
  }

  Json mark(std::size_t row, const HitsSpec& spec) const override {
    const bool ends_page = row + 1 == rows.size() && end_cursor.is_string();
    return ends_page ? Json::array({end_cursor.text(), 0U})
                     : Json::array({cursor_of(spec.after), skip_of(spec.after) + row + 1});
  }

  Json content(std::size_t row, const HitsSpec& spec) const override {
    Json fields = Json::object();
    for (const Field& field : spec.fields) {
      Json values = Json::array();
      for (const Value pair : rows[row]["fields"]) {
        if (pair["field"].text() != field.name || !pair["value"]) continue;
        values.push_back(typed(pair["value"], field.type));
      }
      if (values.empty()) continue;
      fields[canonical_name(field.name)] = std::move(values.size() == 1 ? values[0] : values);
    }
    return json_object("fields", std::move(fields));
  }

  Value end_cursor;
};

class AppSearch final : public NodeKind {
 public:
  AppSearch(const Input& node, std::string url)
      : url_(std::move(url)),
        index_(node["index"].text()),
        filter_key_(node["filterKey"].text_or("clauses")),
        not_operator_(node["notOperator"].text_or("")),
        id_field_(node["idField"].text_or("id")),
        page_size_(node["pageSize"].whole_or(default_page_size, 1, limits::hits_window)) {
    if (const Input text = node["textClause"]) {
      text.allow_only({"field", "op"});
      text_field_ = text["field"].text();
      text_operator_ = text["op"].text();
    }
    if (!node["fields"])
      node["fields"].expected("an object of types by name, as the node cannot list them");
  }

  Capabilities capabilities() const override {
    return {.text = !text_operator_.empty(),
            .own_text_fields = true,
            .hits = true,
            .seek = true,
            .offset = false,
            .page_limit = page_size_};
  }

  std::string source() const override { return concat({url_, " ", index_}); }

  // Never called, as the fields are declared.
  Call discover(int /*route*/) const override { return {.url = url_}; }
  Decoded<Schema> read_schema(int /*route*/, const Reply& /*reply*/) const override {
    return wrong_shape("a list of fields");
  }

  Result<std::vector<Call>> encode(std::span<const Probe> probes,
                                   const Schema& schema) const override {
    std::vector<Call> calls;
    for (const Probe& probe : probes) {
      Json variables = json_object("index", index_);
      variables["first"] = 0;
      bool has_text = false;
      for (const Filter& clause : clauses_of(probe.scope->filter)) {
        has_text |= clause.op == Op::text;
        if (auto problem = add_clause(clause, schema, variables["filter"][filter_key_]))
          return *problem;
      }
      if (probe.hits) ask_page(*probe.hits, has_text, variables);
      Json body = json_object(
          "query",
          concat(
              {"query($index:String!,$filter:Filter,$first:Int,$after:String,$orderBy:[OrderBy!])"
               "{search(index:$index,filter:$filter,first:$first,after:$after,orderBy:$orderBy)"
               "{totalCount",
               probe.hits ? " pageInfo{hasNextPage endCursor} nodes{id fields{field value}}" : "",
               "}}"}));
      body["variables"] = std::move(variables);
      calls.push_back({.url = url_, .body = dump(body), .probes = {calls.size()}});
    }
    return calls;
  }

  Decoded<std::vector<Answer>> decode(std::span<const Probe> probes, const Schema& /*schema*/,
                                      const Reply& reply) const override {
    auto hits = std::make_unique<AppSearchHits>();
    if (auto failure = keep_reply(reply, *hits)) return *failure;
    const Value found = hits->document.root()["data"]["search"];
    const auto total = found["totalCount"].count();
    std::vector<Answer> answers(1);
    if (auto failure = graphql_failure(reply, hits->document.root())) {
      if (!total || !reply.is_success()) return *failure;
      answers[0].caveat =
          Problem{reason::partial, replace_all(failure->message, "rejected", "failed in part of")};
    }
    if (!total) return wrong_shape("a whole number in search.totalCount");
    answers[0].count = *total;
    if (!probes[0].hits) return answers;

    if (!found["nodes"] || !found["pageInfo"])
      return wrong_shape("search.nodes or search.pageInfo");
    if (auto failure = take_rows(found["nodes"], "", "id", "fields", *hits)) return *failure;
    const std::size_t skipped = std::min(skip_of(probes[0].hits->after), hits->rows.size());
    hits->rows.erase(hits->rows.begin(), hits->rows.begin() + skipped);
    hits->has_more = found["pageInfo"]["hasNextPage"].is_true();
    hits->end_cursor = found["pageInfo"]["endCursor"];
    answers[0].keep(std::move(hits));
    return answers;
  }

 private:
  // Always a whole page: only its end gives a cursor, and the rows to skip must stay few.
  void ask_page(const HitsSpec& spec, bool has_text, Json& variables) const {
    variables["first"] = page_size_;
    variables["after"] = cursor_of(spec.after);
    const auto order_by = [&](std::string_view field, bool descending) {
      Json key = json_object("field", field);
      key["direction"] = descending ? "DESC" : "ASC";
      variables["orderBy"].push_back(std::move(key));
    };
    for (const SortKey& key : spec.sort) order_by(key.field.name, key.descending);
    // With text and no order, the node's own is taken to be relevance.
    if (!id_field_.empty() && (!has_text || !spec.sort.empty())) order_by(id_field_, false);
  }

  // The values of `in`, or of an `or` of them on one field. Empty for anything else.
  static Strings choices_of(std::span<const Filter> alternatives) {
    Strings values;
    for (const Filter& each : alternatives) {
      if (each.op != Op::terms || each.field != alternatives[0].field) return {};
      for (const std::string& value : each.values) values.push_back(value);
    }
    return values;
  }

  MaybeProblem add_clause(const Filter& clause, const Schema& schema, Json& clauses) const {
    const auto add = [&](std::string_view field, std::string_view op, const Strings& values) {
      Json written = json_object("field", field);
      written["op"] = op;
      written["values"] = values;
      clauses.push_back(std::move(written));
    };
    if (clause.op == Op::text) {
      const TextTerm term = text_term(clause);
      if (term.match != Match::word) {
        return Problem{reason::unsupported, "An AppSearch node matches only whole words."};
      }
      add(text_field_, text_operator_, {std::string(term.text)});
      return {};
    }
    if (clause.op == Op::range) {
      const std::optional<Bound>& lower = clause.lower;
      const std::optional<Bound>& upper = clause.upper;
      if (schema.find(canonical_name(clause.field))->type == FieldType::date) {
        const auto end = end_of_dates(clause);
        if (lower) add(clause.field, "GTE", {format_iso(lower->number.value_or(0))});
        if (upper)
          add(clause.field, end ? "LT" : "LTE", {format_iso(end.value_or(latest_instant))});
        return {};
      }
      if (lower) add(clause.field, lower->inclusive ? "GTE" : "GT", {lower->text});
      if (upper) add(clause.field, upper->inclusive ? "LTE" : "LT", {upper->text});
      return {};
    }
    const bool is_group = clause.op == Op::any_of || clause.op == Op::none_of;
    const auto alternatives = is_group ? std::span(clause.children) : std::span(&clause, 1);
    const Strings values = choices_of(alternatives);
    const std::string_view op = clause.op == Op::none_of ? std::string_view(not_operator_) : "EQ";
    if (!values.empty() && !op.empty()) {
      add(alternatives[0].field, op, values);
      return {};
    }
    return Problem{reason::unsupported,
                   "An AppSearch node cannot run this filter: it takes only lists of values and "
                   "ranges, joined by and."};
  }

  std::string url_;
  std::string index_;
  std::string filter_key_;
  std::string not_operator_;
  std::string id_field_;  // empty when the node cannot sort by id
  std::size_t page_size_;
  std::string text_field_;
  std::string text_operator_;
};

}  // namespace
}  // namespace appsearch

std::unique_ptr<NodeKind> create_appsearch(const Input& node, const std::string& url) {
  return std::make_unique<appsearch::AppSearch>(node, url);
}

}  // namespace crosstally
