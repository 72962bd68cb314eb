#include "crosstally/kinds/guppy/counts.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::guppy {
namespace {

constexpr std::string_view total = "_totalCount";

// Selects something of a field, which has the alias `field` at each level.
std::string of_field(std::string_view name, std::string_view selection) {
  return select_path(name, "field:", concat({"{", selection, "}"}));
}

}  // namespace

std::string Alias::name() const {
  return concat({part, format_count(probe), is_excess ? "x" : "", is_readable ? "r" : ""});
}

Filter counted_by(const Probe& probe) {
  const Filter& scope = probe.scope->filter;
  if (probe.measure == Measure::terms) return both(scope, leaf(Op::missing, probe.field));
  if (probe.measure == Measure::stats) return both(scope, leaf(Op::range, probe.field));
  return scope;
}

std::string CountRequest::variable_for(const Json& filter) {
  return "$" + variables_.try_emplace(filter, "f" + format_count(variables_.size())).first->second;
}

void CountRequest::ask(std::string_view alias, const Json& filter, std::string_view arguments,
                       std::string_view selection) {
  aliases_ += concat({alias, ":", node_.settings.index, "(filter:", variable_for(filter), arguments,
                      "){", selection, "}"});
  ++searches_;
}

// The readable records are asked for beside all, and not beside the unreadable ones. Those two
// would not add up: the other tiers give the same count for both, and a record may be in both.
void CountRequest::ask(std::string_view name, const Difference& filter, std::string_view arguments,
                       std::string_view selection) {
  for (const bool is_excess : {false, true}) {
    const Json& own = is_excess ? filter.excess : filter.whole;
    if (own.is_null()) continue;
    ask(Alias{probes_, name, is_excess, false}.name(), own, arguments, selection);
    if (node_.notes().is_all_readable) continue;
    ask(Alias{probes_, name, is_excess, true}.name(), own,
        concat({arguments, ",accessibility:accessible"}), selection);
  }
}

MaybeProblem CountRequest::add(const Probe& probe) {
  if (probe.measure == Measure::count || probe.measure == Measure::hits) {
    auto filter = write_difference(probe.scope->filter, node_);
    if (!filter) return std::move(filter.error());
    ask(part::records, *filter, "", total);
  } else {
    if (node_.field(probe.field).type == FieldType::date) return cannot("hold dates");
    auto problem = probe.measure == Measure::terms ? add_values(probe) : add_numbers(probe);
    if (problem) return problem;
  }
  collect_labelled_fields(counted_by(probe), node_, labelled_fields_);
  ++probes_;
  return {};
}

MaybeProblem CountRequest::add_values(const Probe& probe) {
  if (node_.field(probe.field).has_children()) {
    return cannot(concat({"list the nested field ", quote(probe.field),
                          ", since it would count the children and not the records"}));
  }
  auto filter = write_difference(probe.scope->filter, node_);
  if (!filter) return std::move(filter.error());
  const bool is_numeric = node_.field(probe.field).is_numeric();
  // Any inner aggregation, even none, turns off the missing bucket. It could not be told from a
  // stored value, since operators rename it.
  ask(part::measure, *filter, ",nestedAggFields:{missingFields:[]}",
      of_field(probe.field, is_numeric ? "values:asTextHistogram{key count}histogram{count}"
                                       : "values:histogram{key count}"));
  if (is_numeric) {
    // More values than records show that the field holds lists.
    const Json any = *write_filter(leaf(Op::range, probe.field), node_);
    ask(part::records, {.whole = json_object("AND", Json::array({filter->whole, any}))}, "", total);
  }
  if (auto missing = write_difference(counted_by(probe), node_)) {
    ask(part::missing, *missing, "", total);
  }
  return {};
}

MaybeProblem CountRequest::add_numbers(const Probe& probe) {
  // An extreme cannot be taken out of a whole, so no difference will do.
  auto filter = write_filter(counted_by(probe), node_);
  if (!filter) return std::move(filter.error());
  const Difference scope{.whole = std::move(*filter)};
  if (probe.measure == Measure::histogram) {
    // The engine may ask before the stats have told it this.
    const Answer at_best{.histograms = Histograms::whole_intervals};
    if (!node_.notes().is_all_readable || !at_best.offers_histogram(probe.interval)) {
      return cannot("mask a histogram, or give one whose interval is not a whole number");
    }
    // Without `rangeStart`, buckets start at the multiples of the step.
    ask(Alias{probes_, part::measure}.name(), scope.whole, "",
        of_field(probe.field,
                 concat({"histogram(rangeStep:", format_number(probe.interval), "){key count}"})));
    return {};
  }
  ask(part::measure, scope, "", of_field(probe.field, "histogram{count min max sum}"));
  // Guppy masks no stats, but it does mask the count of the records behind them.
  ask(part::records, scope, "", total);
  return {};
}

// The API does not say what the missing label is, or whether there is one. So the request also asks
// whether the label finds any record, and by other means whether it should.
void CountRequest::check_label() {
  sort_unique(labelled_fields_);
  Filter lacks_any = nothing();
  for (const std::string& name : labelled_fields_) {
    lacks_any.children.push_back(leaf(Op::missing, name));
  }
  ask(found_by_label, *write_filter(lacks_any, node_), "", total);

  const Json all = *write_filter(everything(), node_);
  for (const auto& [name, field] : node_.schema.fields()) {
    if (field.type != FieldType::number || field.has_children()) continue;
    // Only a number has one bucket for all records, in which to count those that lack a field.
    return ask(found_without_label, all,
               concat({",nestedAggFields:{missingFields:", dump(labelled_fields_), "}"}),
               of_field(field.name, "histogram{missingFields{count}}"));
  }
  // Failing that, a field with fewer values than there are records is missing from some.
  std::string selection(total);
  for (const std::string& name : labelled_fields_) {
    selection += concat({" ", graphql_name(name), "{", total, "}"});
  }
  ask(found_without_label, all, "", selection);
}

std::string CountRequest::finish(std::string_view record_query, Json sort) {
  if (!labelled_fields_.empty()) check_label();
  Json variables = Json::object();
  for (const auto& [filter, name] : variables_) variables[name] = filter;
  if (!sort.is_null()) variables["sort"] = std::move(sort);
  Strings declarations;
  for (const auto& variable : variables.items()) {
    declarations.push_back(concat({"$", variable.key(), ":JSON"}));
  }
  Json body = json_object("query", concat({"query(", join(declarations, ","), "){_aggregation{",
                                           aliases_, "}", record_query, "}"}));
  body["variables"] = std::move(variables);
  return dump(body);
}

}  // namespace crosstally::guppy
