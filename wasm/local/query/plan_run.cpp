#include "crosstally/local/plan_run.hpp"

#include "crosstally/base/sort.hpp"
#include "crosstally/local/answer.hpp"
#include "crosstally/local/selector.hpp"
#include "crosstally/plan/filter_json.hpp"

namespace crosstally::local {
namespace {

// Equal for stats and histograms that ask the same. No UTF-8 text holds the byte that ends each
// part.
std::string print_of(Value probe) {
  std::string print;
  for (const std::string_view name : {"measure", "field", "interval", "calendar"})
    print += concat({probe[name].text(), "\xFF"});
  for (const Value percent : probe["percentiles"]) print += concat({percent.text(), " "});
  return print + "\xFF";
}

}  // namespace

// Answers probes about the scope that it last entered. It must not outlive a change to the index.
class ProbeAnswerer {
 public:
  ProbeAnswerer(Index& index, const RecentAnswers& recent)
      : index_(index), recent_(recent), given_{index.changes()}, selector_(index) {}

  RecentAnswers take_given() { return std::move(given_); }

  MaybeProblem enter(Value scope) {
    const auto filter = read_filter(scope["filter"]);
    if (!filter) return Problem{reason::invalid_request, "The plan's filter is malformed."};
    auto rows = selector_.select(*filter);
    if (!rows) return rows.error();
    if (MaybeProblem fault = use_text(scope["text"])) return fault;
    if (search_) rows->keep(search_->matches());
    selected_ = Selection(std::move(*rows));
    scope_print_ = make_scope(*filter)->fingerprint + concat({"\xFF", join(words_, "\xFF")});
    filtered_.clear();
    collect_fields(*filter, filtered_);
    return {};
  }

  MaybeProblem answer(Value probe, JsonText& out) {
    if (!index_.refused().empty()) out.name("partial").string(index_.refused().summary());
    const std::string_view measure = probe["measure"].text();
    if (probe["entityId"]) return answer_for_entities(probe, out);
    if (measure == "count") {
      out.name("count").count(selected_.size());
      return {};
    }
    if (measure == "hits")
      return write_hits(index_, selected_, search_ ? &*search_ : nullptr, probe, out);

    const FieldView view = index_.view(std::string(probe["field"].text()));
    const bool is_numeric = view.field.is_numeric() || view.column.end() == 1;
    if ((measure == "histogram" || measure == "stats") && is_numeric) {
      return answer_about_numbers(view, probe, out);
    }
    if (measure != "terms") {
      return Problem{reason::unsupported,
                     concat({"The ", type_name(view.field.type), " field ", quote(view.field.name),
                             " has no ", quote(measure), " measure."})};
    }
    write_terms(view, nullptr, selected_, probe, out);
    return {};
  }

 private:
  MaybeProblem answer_about_numbers(FieldView view, Value probe, JsonText& out) {
    const std::string question = concat({print_of(probe), scope_print_});
    const auto known = recent_.by_question.find(question);
    JsonText members;
    if (known != recent_.by_question.end() && recent_.changes == index_.changes()) {
      members.raw(known->second);
    } else if (probe["measure"].text() == "histogram") {
      if (MaybeProblem fault = write_histogram(view, selected_, probe, members)) return fault;
    } else {
      std::vector<CountedNumber> numbers = count_numbers(view.column, selected_);
      const Stats stats = stats_of(numbers);
      write_stats(stats, members);
      if (probe["percentiles"]) write_ranked(numbers, stats.count, probe["percentiles"], members);
    }
    out.raw(given_.by_question[question] = members.take());
    return {};
  }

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
    if (field.empty()) {
      out.name("count").count(count_entities(ids.column, selected_));
    } else {
      write_terms(index_.view(field), &ids.column, selected_, probe, out);
    }
    return {};
  }

  // The scopes of a plan mostly have one text, which is searched for once.
  MaybeProblem use_text(Value terms) {
    Strings words;
    for (const Value term : terms)
      words.push_back(concat({term["match"].text(), " ", term["text"].text()}));
    for (const Value field : terms.first()["fields"])
      words.push_back(concat({"in ", field.text()}));
    if (std::exchange(words_, words) == words) return {};
    search_.reset();
    if (words.empty()) return {};
    auto search = TextSearch::run(index_, terms);
    if (!search) return search.error();
    search_ = std::move(*search);
    return {};
  }

  Index& index_;
  const RecentAnswers& recent_;
  RecentAnswers given_;
  std::string scope_print_;
  Selector selector_;
  Strings filtered_;  // the fields that the scope names
  Strings words_;
  std::optional<TextSearch> search_;
  Selection selected_;
};

PlanRun::PlanRun(Index& index, std::string plan_json, RecentAnswers& recent)
    : index_(index), recent_(recent), json_(std::move(plan_json)) {}

PlanRun::~PlanRun() = default;

MaybeProblem PlanRun::read_plan() {
  // The filter's copies have their own limit, which allows more values than a reply may hold.
  auto plan = Document::read(json_, {}, json_.size());
  if (!plan)
    return Problem{reason::invalid_request, "The plan is too large, or holds broken Unicode."};
  const Value root = plan_.emplace(std::move(*plan)).root();
  if (!root["probes"].is_array())
    return Problem{reason::invalid_request, "The plan has no list of probes."};
  for (const Value scope : root["scopes"]) scopes_.push_back(scope);
  for (const Value probe : root["probes"]) {
    const auto scope = probe["scope"].count();
    if (!scope || *scope >= scopes_.size())
      return Problem{reason::invalid_request, "A probe of the plan has no scope."};
    steps_.push_back({static_cast<std::size_t>(*scope), steps_.size(), probe});
  }
  heap_sort(steps_, {}, &Step::scope);
  answers_.resize(steps_.size());
  return {};
}

bool PlanRun::index_words(const IsTurnOver& is_turn_over) {
  return std::ranges::all_of(scopes_, [&](Value scope) {
    return !scope["text"].first() || TextSearch::index_words(index_, scope["text"], is_turn_over);
  });
}

MaybeProblem PlanRun::take_step() {
  const Step& step = steps_[steps_taken_];
  if (steps_taken_ == 0) answerer_ = std::make_unique<ProbeAnswerer>(index_, recent_);
  if (steps_taken_ == 0 || steps_[steps_taken_ - 1].scope != step.scope) {
    if (MaybeProblem fault = answerer_->enter(scopes_[step.scope])) return fault;
  }
  JsonText out;
  if (MaybeProblem fault = answerer_->answer(step.probe, out.open('{'))) return fault;
  answers_[step.position] = out.close('}').take();
  ++steps_taken_;
  return {};
}

Result<std::string> PlanRun::resume(const IsTurnOver& is_turn_over) {
  if (MaybeProblem fault = plan_ ? MaybeProblem() : read_plan()) return *fault;
  if (std::exchange(changes_seen_, index_.changes()) != index_.changes() && steps_taken_ > 0) {
    steps_taken_ = 0;
    has_restarted_ = true;
  }
  if (steps_taken_ == 0 && !index_words(is_turn_over)) return std::string();
  while (steps_taken_ < steps_.size()) {
    if (MaybeProblem fault = take_step()) return *fault;
    // A second try does not pause, or a stream of changes could keep it from ever ending.
    if (!has_restarted_ && steps_taken_ < steps_.size() && is_turn_over()) return std::string();
  }
  if (answerer_) recent_ = answerer_->take_given();
  JsonText out;
  out.open('{').name("answers").open('[');
  for (const std::string& answer : answers_) out.raw(answer);
  return out.close(']').close('}').take();
}

Result<std::string> answer_plan(Index& index, std::string_view plan_json) {
  RecentAnswers none;
  return PlanRun(index, std::string(plan_json), none).resume([] { return false; });
}

}  // namespace crosstally::local
