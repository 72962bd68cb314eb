#include "crosstally/local/answer.hpp"

#include "crosstally/local/selector.hpp"

namespace crosstally::local {
namespace {

// Answers the probes of one plan, scope by scope, so that one list of rows is held at a time.
class PlanRunner {
 public:
  explicit PlanRunner(Index& index) : index_(index), selector_(index) {}

  Check enter(Value scope) {
    auto json = parse_json(scope["filter"].text(), reason::invalid_request, "The filter");
    if (!json) return json.error();
    const auto filter = filter_from_json(*json);
    if (!filter) return Problem{reason::invalid_request, "The plan's filter is malformed."};
    auto rows = selector_.select(*filter);
    if (!rows) return rows.error();
    if (Check fault = use_text(scope["text"].text())) return fault;
    if (search_) rows->keep(search_->matches());
    selected_ = std::move(*rows);
    listed_.reset();
    return {};
  }

  Check answer(Value probe, JsonText& out) {
    const std::string_view measure = probe["measure"].text();
    if (measure == "count") {
      out.name("count").count(selected_.count());
      return {};
    }
    if (!listed_) listed_ = selected_.list();
    if (measure == "hits")
      return write_hits(index_, *listed_, search_ ? &*search_ : nullptr, probe, out);

    const FieldView view = index_.view(std::string(probe["field"].text()));
    const bool is_numeric = view.field.is_numeric() || view.column.end() == 1;
    if (measure == "histogram" && is_numeric) return write_histogram(view, *listed_, probe, out);
    if (measure == "stats" && is_numeric) {
      write_stats(view, *listed_, out);
    } else if (measure == "terms" && view.field.type != FieldType::text) {
      write_terms(view, *listed_, probe, out);
    } else {
      return Problem{reason::unsupported,
                     concat({"The ", type_name(view.field.type), " field ", quote(view.field.name),
                             " has no ", quote(measure), " measure."})};
    }
    return {};
  }

 private:
  Check use_text(std::string_view json) {
    if (std::exchange(text_, json) == json) return {};
    search_.reset();
    auto terms = Document::read(json);
    if (!terms) return Problem{reason::invalid_request, "The text holds broken Unicode."};
    if (!terms->root().first()) return {};
    auto search = TextSearch::run(index_, terms->root());
    if (!search) return search.error();
    search_ = std::move(*search);
    return {};
  }

  Index& index_;
  Selector selector_;
  std::string_view text_ = "[]";
  std::optional<TextSearch> search_;
  RowSet selected_;
  std::optional<std::vector<Row>> listed_;
};

}  // namespace

Result<std::string> answer_plan(Index& index, std::string_view plan_json) {
  auto plan = Document::read(plan_json);
  if (!plan)
    return Problem{reason::invalid_request, "The plan is too large, or holds broken Unicode."};
  PlanRunner runner(index);
  std::map<Count, std::string> answers;
  for (const Value scope : plan->root()) {
    if (Check fault = runner.enter(scope)) return *fault;
    for (const Value probe : scope["probes"]) {
      JsonText out;
      if (Check fault = runner.answer(probe, out.open('{'))) return *fault;
      answers[probe["position"].count().value_or(0)] = out.close('}').take();
    }
  }
  JsonText out;
  out.open('{').name("answers").open('[');
  for (const auto& [position, answer] : answers) out.raw(answer);
  return out.close(']').close('}').take();
}

}  // namespace crosstally::local
