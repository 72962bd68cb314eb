#include "crosstally/served/node.hpp"

#include "crosstally/local/answer.hpp"
#include "crosstally/served/measures.hpp"

namespace crosstally::served {

Node::Node(local::Index& index, const Settings& settings)
    : index_(&index), rows_(index.records().live()), offer_(index, settings, rows_) {}

MaybeProblem Node::name_fields(std::string_view json) {
  auto given = Document::read(json);
  if (!given) return given.error();
  NameMap names;
  for (const Value name : given->root()) names.emplace(name.name(), name.text());
  filter_reader_.emplace(*index_, offer_, std::move(names));
  return {};
}

Result<Selection> Node::rows_matching(const Filter& filter) {
  if (!selector_) selector_.emplace(*index_);
  auto rows = selector_->select(filter);
  if (!rows) return rows.error();
  return Selection(std::move(*rows));
}

MaybeProblem Node::select(std::string_view sqon) {
  if (!filter_reader_) return Problem{reason::invalid_request, "The fields have no names yet."};
  auto filter = filter_reader_->read(sqon);
  if (!filter) return filter.error();
  selector_.reset();
  auto rows = rows_matching(*filter);
  if (!rows) return rows.error();
  filter_ = std::move(*filter);
  rows_ = std::move(*rows);
  return {};
}

Result<std::string> Node::answer(std::string_view question) {
  auto document = Document::read(question);
  if (!document) return document.error();
  const Value asked = document->root();
  const std::string_view measure = asked["measure"].text();
  JsonText out;
  out.open('{');
  if (measure == "total") {
    out.name("count").count(offer_.disclosure.show_rows(rows_));
  } else if (measure != "hits") {
    if (auto problem = answer_about_field(asked, out)) return *problem;
  } else if (!offer_.records) {
    return Problem{reason::forbidden, "The node gives counts only, and no records."};
  } else if (auto problem = write_hits(*index_, rows_, nullptr, asked, out)) {
    return *problem;
  }
  return out.close('}').take();
}

MaybeProblem Node::answer_about_field(Value question, JsonText& out) {
  const std::string name(question["field"].text());
  const std::string_view measure = question["measure"].text();
  const auto offered = offer_.fields.find(name);
  if (offered == offer_.fields.end()) {
    return Problem{reason::unknown_field, "The node offers no such field."};
  }
  // With a threshold, no id has enough people to be listed.
  const bool shows_rare_values = offer_.disclosure.thresholds().below < 2;
  if (offered->second.is_identifier && shows_rare_values && measure != "distinct") {
    return Problem{
        reason::forbidden,
        concat({"The node does not give the values of the identifier ", quote(name), "."})};
  }

  std::optional<Selection> wider;
  if (question["ignoresOwnClauses"].is_true() && has_own_clause(filter_, name)) {
    auto rows = rows_matching(without_own_clauses(filter_, name));
    if (!rows) return rows.error();
    wider = std::move(*rows);
  }
  const Measured measured{index_->view(name), offered->second.span, wider ? *wider : rows_,
                          offer_.disclosure};

  if (measure == "values") {
    write_values(measured, out);
  } else if (measure == "distinct") {
    write_distinct(measured, out);
  } else if (!measured.view.field.is_numeric()) {
    return Problem{reason::unsupported, concat({quote(name), " holds no numbers."})};
  } else if (measure == "stats") {
    write_number_stats(measured, out);
  } else if (measure == "ranges") {
    write_ranges(measured, question["ranges"], out);
  } else {
    return write_intervals(measured, question["interval"].number().value_or(0), out);
  }
  return {};
}

}  // namespace crosstally::served
