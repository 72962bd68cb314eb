#include "crosstally/local/answer.hpp"

#include "crosstally/local/selector.hpp"
#include "crosstally/plan/filter_json.hpp"

namespace crosstally::local {
namespace {

// Answers the probes of one plan, scope by scope, so that one list of rows is held at a time.
class PlanRunner {
 public:
  explicit PlanRunner(Index& index) : index_(index), selector_(index) {}

  MaybeProblem enter(Value scope) {
    const auto filter = read_filter(scope["filter"]);
    if (!filter) return Problem{reason::invalid_request, "The plan's filter is malformed."};
    auto rows = selector_.select(*filter);
    if (!rows) return rows.error();
    if (MaybeProblem fault = use_text(scope["text"])) return fault;
    if (search_) rows->keep(search_->matches());
    selected_ = std::move(*rows);
    listed_.reset();
    filtered_.clear();
    collect_fields(*filter, filtered_);
    return {};
  }

  MaybeProblem answer(Value probe, JsonText& out) {
    if (!index_.refused().empty()) out.name("partial").string(index_.refused().summary());
    const std::string_view measure = probe["measure"].text();
    if (probe["entityId"]) return answer_for_entities(probe, out);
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
      write_stats(stats_of(view.column, *listed_), out);
    } else if (measure == "terms") {
      write_terms(view, nullptr, *listed_, probe, out);
    } else {
      return Problem{reason::unsupported,
                     concat({"The ", type_name(view.field.type), " field ", quote(view.field.name),
                             " has no ", quote(measure), " measure."})};
    }
    return {};
  }

 private:
  MaybeProblem answer_for_entities(Value probe, JsonText& out) {
    const FieldView ids = index_.view(std::string(probe["entityId"].text()));
    const std::string field(probe["field"].text());
    const std::string& id = ids.field.name;
    const std::string parent = id.substr(0, id.rfind('.') + 1);
    const auto is_sibling = [&](const std::string& name) {
      return name != id && name.starts_with(parent);
    };
    if (!parent.empty() && !ids.column.lists().empty() &&
        (is_sibling(field) || std::ranges::any_of(filtered_, is_sibling))) {
      return Problem{reason::unsupported,
                     concat({"A record holds several values of ", quote(id),
                             ", and a local index cannot tell which of them has which values. Give "
                             "each entity a record of its own."})};
    }
    if (!listed_) listed_ = selected_.list();
    if (field.empty()) {
      out.name("count").count(count_entities(ids.column, *listed_));
    } else {
      write_terms(index_.view(field), &ids.column, *listed_, probe, out);
    }
    return {};
  }

  // The scopes of a plan mostly have one text, which is searched for once.
  MaybeProblem use_text(Value terms) {
    Strings words;
    for (const Value term : terms)
      words.push_back(concat({term["match"].text(), " ", term["text"].text()}));
    if (std::exchange(words_, words) == words) return {};
    search_.reset();
    if (words.empty()) return {};
    auto search = TextSearch::run(index_, terms);
    if (!search) return search.error();
    search_ = std::move(*search);
    return {};
  }

  Index& index_;
  Selector selector_;
  Strings filtered_;  // the fields that the scope names
  Strings words_;
  std::optional<TextSearch> search_;
  RowSet selected_;
  std::optional<std::vector<Row>> listed_;
};

}  // namespace

Result<std::string> answer_plan(Index& index, std::string_view plan_json) {
  // The filter's copies have their own limit, which allows more values than a reply may hold.
  auto plan = Document::read(plan_json, {}, plan_json.size());
  if (!plan)
    return Problem{reason::invalid_request, "The plan is too large, or holds broken Unicode."};
  if (!plan->root()["probes"].is_array())
    return Problem{reason::invalid_request, "The plan has no list of probes."};
  std::vector<Value> scopes;
  for (const Value scope : plan->root()["scopes"]) scopes.push_back(scope);
  std::vector<Value> probes;
  std::vector<std::vector<std::size_t>> groups(scopes.size());  // the probes of each scope
  for (const Value probe : plan->root()["probes"]) {
    const auto scope = probe["scope"].count();
    if (!scope || *scope >= scopes.size())
      return Problem{reason::invalid_request, "A probe of the plan has no scope."};
    groups[static_cast<std::size_t>(*scope)].push_back(probes.size());
    probes.push_back(probe);
  }

  PlanRunner runner(index);
  Strings answers(probes.size());
  for (std::size_t scope = 0; scope < scopes.size(); ++scope) {
    if (MaybeProblem fault = runner.enter(scopes[scope])) return *fault;
    for (const std::size_t i : groups[scope]) {
      JsonText out;
      if (MaybeProblem fault = runner.answer(probes[i], out.open('{'))) return *fault;
      answers[i] = out.close('}').take();
    }
  }
  JsonText out;
  out.open('{').name("answers").open('[');
  for (const std::string& answer : answers) out.raw(answer);
  return out.close(']').close('}').take();
}

}  // namespace crosstally::local
