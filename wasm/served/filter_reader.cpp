#include "crosstally/served/filter_reader.hpp"

#include "crosstally/filter/sqon.hpp"
#include "crosstally/json/parse.hpp"
#include "crosstally/plan/filter_json.hpp"
#include "crosstally/plan/hits.hpp"
#include "crosstally/translate/localize.hpp"

namespace crosstally::served {
namespace {

Problem refusal(std::initializer_list<std::string_view> words) {
  return {reason::invalid_request, concat(words)};
}

Problem not_offered(std::string_view field) {
  return refusal({"The node offers no field ", quote(field), "."});
}

// Our own client sends its filter ready for the index, as the one clause of a SQON.
const Filter* own_clause(const Filter& sqon) {
  if (sqon.op == Op::all_of && sqon.children.size() == 1) return own_clause(sqon.children[0]);
  return sqon.op == Op::native && sqon.field == served_filter_kind ? &sqon : nullptr;
}

// The query is a string of JSON, so that its depth adds nothing to the request's.
Result<Filter> read_own(std::string_view query) {
  auto text = parse_json(query, reason::invalid_request, "The filter");
  const std::string json = text && text->is_string() ? text->get<std::string>() : "";
  auto document = Document::read(json, {}, json.size());
  auto filter = document ? read_filter(document->root()) : std::nullopt;
  if (!filter) return refusal({"The filter is malformed."});
  return std::move(*filter);
}

// Arranger reads such a value as a regular expression. As a pattern it would silently match
// nothing.
bool holds_expression(const Filter& filter) {
  return (filter.op == Op::pattern && filter.values[0].ends_with("(*){0}")) ||
         std::ranges::any_of(filter.children, holds_expression);
}

}  // namespace

FilterReader::FilterReader(local::Index& index, const Offer& offer, NameMap names)
    : offer_(&offer),
      names_(std::move(names)),
      takes_ids_(offer.records && index.catalog().find(record_id_field) == nullptr) {
  node_.can = {.terms = true,
               .numeric_terms = true,
               .numbers = true,
               .whole_text = true,
               .record_ids = true};
  node_.records = offer.records;
  for (const auto& [name, stored] : names_) {
    Field field = index.view(stored).field;
    field.name = name;
    field.is_empty = std::exchange(field.guessed, false);
    schema_.add(std::move(field));
  }
}

Result<Filter> FilterReader::read(std::string_view sqon) const {
  auto json = parse_json(sqon, reason::invalid_request, "The filter");
  if (!json) return json.error();
  // Arranger's clients write "no filter" in this way too.
  if (json->is_object() && json->empty()) return everything();
  Complaint complaint{reason::invalid_request};
  Mentions mentions;
  const Filter given = read_sqon(Input(*json, "filters", complaint), mentions);
  if (complaint.first) return *complaint.first;

  const Filter* own = own_clause(given);
  auto filter = own != nullptr ? read_own(own->values[0]) : read_plain(given);
  if (!filter) return filter;
  std::size_t clauses = 0;
  if (auto problem = admit(*filter, clauses)) return *problem;
  return filter;
}

Result<Filter> FilterReader::read_plain(const Filter& sqon) const {
  if (holds_expression(sqon)) {
    return refusal({"The node takes no regular expressions: upgrade Crosstally."});
  }
  const NetworkTypes types;
  Strings lacking;
  auto filter = localize(sqon, Vocabulary(node_, schema_, types), lacking);
  if (filter && !lacking.empty()) return not_offered(lacking[0]);
  return filter;
}

MaybeProblem FilterReader::admit(Filter& filter, std::size_t& clauses) const {
  if (filter.op == Op::native || filter.op == Op::stored_set || filter.op == Op::same_child) {
    return refusal({"The node takes no native queries, stored sets or nested clauses."});
  }
  if (filter.is_leaf()) {
    ++clauses;
    if (clauses <= limits::filter_clauses) return admit_leaf(filter);
    return refusal(
        {"The filter passes the limit of ", format_count(limits::filter_clauses), " clauses."});
  }
  for (Filter& child : filter.children) {
    if (auto problem = admit(child, clauses)) return problem;
  }
  return {};
}

MaybeProblem FilterReader::admit_leaf(Filter& leaf) const {
  const auto name = names_.find(leaf.field);
  const bool lists_ids =
      name == names_.end() && leaf.field == record_id_field && leaf.op == Op::terms;
  if (lists_ids && takes_ids_) return {};
  if (name == names_.end() || !offer_->fields.contains(name->second)) {
    return not_offered(leaf.field);
  }
  if (offer_->fields.find(name->second)->second.is_identifier && leaf.op != Op::missing) {
    return refusal({"The node takes no filter on the identifier ", quote(leaf.field), "."});
  }
  const bool is_pattern = leaf.op == Op::pattern || leaf.op == Op::glob;
  if (is_pattern && (leaf.values.empty() || leaf.values[0].size() > limits::pattern_bytes)) {
    return refusal({"A pattern is missing or passes the limit on its length."});
  }
  if (leaf.op == Op::text && !is_text_leaf(leaf)) return refusal({"A text clause is malformed."});
  leaf.field = name->second;
  return {};
}

}  // namespace crosstally::served
