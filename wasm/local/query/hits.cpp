// Orders the matching records and writes one page of them.
#include "crosstally/local/answer.hpp"
#include "crosstally/local/list_places.hpp"

namespace crosstally::local {
namespace {

// A record's value for one sort field. Either `number` or `text` is in use.
struct SortValue {
  bool missing = false;
  double number = 0;
  std::string_view text;

  int compare(const SortValue& other) const {
    if (number != other.number) return number < other.number ? -1 : 1;
    return text.compare(other.text);
  }
};

struct SortField {
  std::optional<FieldView> view;  // none for the score
  bool descending = false;

  bool is_numeric() const { return !view || view->field.is_numeric(); }
};

class Order {
 public:
  Order(Index& index, const TextSearch* search, Value probe)
      : records_(index.records()), search_(search), reverse_(probe["reverse"].is_true()) {
    for (const Value entry : probe["sort"]) {
      const std::string name(entry["field"].text());
      fields_.push_back({name == "_score" ? std::nullopt : std::optional(index.view(name)),
                         entry["descending"].is_true()});
    }
  }

  // False when the values do not suit the sort fields.
  bool set_start(Value after) {
    start_id_ = after["id"].text();
    for (const Value given : after["sort"]) {
      if (start_.size() == fields_.size()) return false;
      const bool is_numeric = fields_[start_.size()].is_numeric();
      const auto number = is_numeric && given ? parse_number(given.text()) : 0;
      if (!number) return false;
      start_.push_back({!given, *number, is_numeric ? "" : given.text()});
    }
    return start_.size() == fields_.size();
  }

  bool is_past_start(Row row) const {
    return precedes([&](std::size_t i) { return start_[i]; }, start_id_, row);
  }

  bool operator()(Row left, Row right) const {
    return precedes([&](std::size_t i) { return value_of(left, fields_[i]); }, records_.id(left),
                    right);
  }

  void write_values(Row row, JsonText& out) const {
    for (const SortField& field : fields_) {
      const SortValue value = value_of(row, field);
      if (value.missing)
        out.raw("null");
      else if (field.is_numeric())
        out.number(value.number);
      else if (field.view->field.type == FieldType::boolean)
        out.raw(value.text);
      else
        out.string(value.text);
    }
  }

 private:
  SortValue value_of(Row row, const SortField& field) const {
    if (!field.view) return {.number = search_ != nullptr ? search_->score(row) : 0};
    const Column& column = field.view->column;
    SortValue best{.missing = true};
    column.each_value(column.at(row), [&](Code code) {
      const SortValue value = field.is_numeric() ? SortValue{.number = column.number(code)}
                                                 : SortValue{.text = column.text(code)};
      if (best.missing || (value.compare(best) > 0) == field.descending) best = value;
    });
    return best;
  }

  template <class Values>
  bool precedes(Values values, std::string_view id, Row row) const {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const SortValue left = values(i);
      const SortValue right = value_of(row, fields_[i]);
      if (left.missing != right.missing) return right.missing != reverse_;
      const int order = left.compare(right);
      if (order != 0) return ((order < 0) != fields_[i].descending) != reverse_;
    }
    return reverse_ ? id > records_.id(row) : id < records_.id(row);
  }

  const Table& records_;
  const TextSearch* search_;
  bool reverse_;
  std::vector<SortField> fields_;
  std::vector<SortValue> start_;
  std::string_view start_id_;
};

// The first `wanted` rows in order. Most rows need one comparison, with the last that is kept.
std::vector<Row> first_rows(const Selection& rows, std::size_t wanted, const Order& order,
                            bool has_start) {
  std::vector<Row> kept;
  std::optional<Row> last_kept;
  const auto trim = [&] {
    if (kept.size() < wanted) return;
    std::ranges::nth_element(kept, kept.begin() + static_cast<std::ptrdiff_t>(wanted - 1),
                             std::cref(order));
    kept.resize(wanted);
    last_kept = kept.back();
  };
  if (wanted == 0) return kept;
  for (const Row row : rows) {
    if ((last_kept && !order(row, *last_kept)) || (has_start && !order.is_past_start(row)))
      continue;
    kept.push_back(row);
    if (kept.size() == 2 * wanted) trim();
  }
  trim();
  std::ranges::sort(kept, std::cref(order));
  return kept;
}

void write_all_paths(Index& index, Row row, Value fields, JsonText& out) {
  out.open('{');
  for (const Value name : fields) {
    const Column& places = index.places(std::string(name.text()));
    if (places.at(row) == no_value) continue;
    write_paths(places.text(places.at(row)), name.text(), out.name(name.text()));
  }
  out.close('}');
}

}  // namespace

MaybeProblem write_hits(Index& index, const Selection& rows, const TextSearch* search, Value probe,
                        JsonText& out) {
  Order order(index, search, probe);
  const Value after = probe["after"];
  if (after && !order.set_start(after)) {
    return Problem{reason::invalid_request,
                   "The place to start after does not suit the sort fields."};
  }
  const auto at_most_all = [&](Count count) {
    return static_cast<std::size_t>(std::min<Count>(count, rows.size()));
  };
  const std::size_t offset = at_most_all(probe["offset"].count().value_or(0));
  const std::size_t end = at_most_all(offset + probe["limit"].count().value_or(0));
  const std::vector<Row> page = first_rows(rows, end, order, static_cast<bool>(after));

  std::vector<FieldView> shown;
  for (const Value name : probe["fields"]) shown.push_back(index.view(std::string(name.text())));

  out.name("count").count(rows.size());
  if (search != nullptr && !rows.empty()) {
    double best = 0;
    for (const Row row : rows) best = std::max(best, search->score(row));
    out.name("maxScore").number(best);
  }
  out.name("hits").open('[');
  for (const Row row : std::span(page).subspan(std::min(offset, page.size()))) {
    out.open('{').name("id").string(index.records().id(row));
    if (search != nullptr) out.name("score").number(search->score(row));
    order.write_values(row, out.name("sort").open('['));
    out.close(']').name("fields").open('{');
    for (const auto& [field, column] : shown) {
      if (column.at(row) != no_value)
        column.write(column.at(row), field, Column::Gaps::as_null, out.name(field.name));
    }
    out.close('}');
    if (probe["paths"].is_true()) write_all_paths(index, row, probe["fields"], out.name("paths"));
    if (search != nullptr && probe["highlight"].is_true())
      search->write_highlights(row, out.name("highlights"));
    out.close('}');
  }
  out.close(']');
  return {};
}

}  // namespace crosstally::local
