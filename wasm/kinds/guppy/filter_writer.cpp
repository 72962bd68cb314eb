// Guppy has no NOT, so negation is pushed down to the leaves. Nothing here relies on the parts of
// its filters that misread without an error: an empty group, an object with several operators or
// fields, and comparisons that stand directly in a group beside others.
#include "crosstally/kinds/guppy/filter_writer.hpp"

namespace crosstally::guppy {
namespace {

Json group(std::string_view op, Json members) { return json_object(op, std::move(members)); }

Json clause(std::string_view op, std::string_view name, Json value) {
  return json_object(op, json_object(name, std::move(value)));
}

// Guppy merges two comparisons in a group into one range, whatever their fields and even under OR,
// and it drops three. So each range has a group of its own. There the merging is wanted: it makes
// one value of a list meet both bounds.
Json write_range(const Filter& range, std::string_view name) {
  Json bounds = Json::array();
  if (const auto& lower = range.lower) {
    bounds.push_back(clause(lower->inclusive ? ">=" : ">", name, bound_json(*lower)));
  }
  if (const auto& upper = range.upper) {
    bounds.push_back(clause(upper->inclusive ? "<=" : "<", name, bound_json(*upper)));
  }
  return group("AND", std::move(bounds));
}

Json any_number(std::string_view name) {
  const Json negative = write_range({.upper = number_bound(0, false)}, name);
  return group("OR", Json::array({negative, write_range({.lower = number_bound(0, true)}, name)}));
}

// Only then is a label that is not the node's found out: see `CountRequest::check_label`.
bool trusts_label(const Field& field, const Node& node) {
  return !field.is_numeric() && !field.has_children() && !node.notes().has_unknown_label;
}

// `IN` reads the node's missing label as "no value", so it serves only where a clause for each
// value would be too many.
bool is_long_list(const Filter& filter) {
  constexpr std::size_t few_values = 32;
  return filter.op == Op::terms && filter.values.size() > few_values;
}

class FilterWriter {
 public:
  explicit FilterWriter(const Node& node) : node_(node) {}

  // `path` is that of the child which the filter is about, or empty for the record.
  Result<Json> write(const Filter& filter, bool is_negated, std::string_view path) const {
    if (filter.op == Op::text || filter.op == Op::native || filter.op == Op::stored_set) {
      return cannot("search text, or run a clause that is meant for another kind");
    }
    if (filter.op == Op::same_child) return write_child(filter, filter.field, is_negated);
    if (!filter.is_leaf()) return write_group(filter, is_negated, path);
    const Field& field = node_.field(filter.field);
    if (field.nested_path != path) return write_child(filter, field.nested_path, is_negated);
    const std::string_view name = std::string_view(field.name).substr(field.name.rfind('.') + 1);
    if (field.type == FieldType::date) return cannot("hold dates");
    return field.is_numeric() ? on_number(filter, is_negated, name)
                              : on_keyword(filter, is_negated, name);
  }

 private:
  Result<Json> write_group(const Filter& filter, bool is_negated, std::string_view path) const {
    if (filter.children.empty()) return cannot("run an empty group within a filter");
    Json members = Json::array();
    for (const Filter& child : filter.children) {
      auto member = write(child, is_negated != (filter.op == Op::none_of), path);
      if (!member) return member;
      members.push_back(std::move(*member));
    }
    if (members.size() == 1) return std::move(members[0]);
    const bool needs_all = (filter.op != Op::any_of) != is_negated;
    return group(needs_all ? "AND" : "OR", std::move(members));
  }

  Result<Json> write_child(const Filter& filter, std::string_view path, bool is_negated) const {
    if (is_negated) {
      return cannot(concat({"find the records in which no child of ", quote(path), " matches"}));
    }
    auto inner = filter.is_leaf() ? write(filter, false, path) : write_group(filter, false, path);
    if (!inner) return inner;
    (*inner)["path"] = path;
    return json_object("nested", std::move(*inner));
  }

  static Result<Json> on_number(const Filter& filter, bool is_negated, std::string_view name) {
    const bool is_missing = filter.op == Op::missing;
    // Guppy's own `!=` on a number leaves out the records without one.
    if (is_missing != is_negated) {
      return cannot(concat({"find the records without a value of the number ", quote(filter.field),
                            ", which this filter takes in"}));
    }
    if (filter.op == Op::terms) return clause("IN", name, filter.values);
    return filter.lower || filter.upper ? write_range(filter, name) : any_number(name);
  }

  Result<Json> on_keyword(const Filter& filter, bool is_negated, std::string_view name) const {
    if (filter.op == Op::missing) return write_missing(filter, is_negated, name);
    if (filter.op != Op::terms || filter.values.empty()) {
      return cannot(concat({"match ", quote(filter.field), " by a pattern or a range"}));
    }
    if (is_negated) return none_of(filter.values, name);

    const bool uses_list = is_long_list(filter) && trusts_label(node_.field(filter.field), node_);
    Json choices = Json::array();
    Strings plain;
    for (const std::string& value : filter.values) {
      if (uses_list && value != node_.settings.missing_label) {
        plain.push_back(value);
      } else {
        // In this form, which Elasticsearch takes too, Guppy does not look for its label.
        choices.push_back(clause("=", name, json_object("value", value)));
      }
    }
    if (!plain.empty()) choices.push_back(clause("IN", name, plain));
    return choices.size() == 1 ? choices[0] : group("OR", std::move(choices));
  }

  // It keeps the records without a value, and takes the missing label as it is.
  Json none_of(const Strings& values, std::string_view name) const {
    if (node_.notes().negates_lists) return clause("!=", name, values);
    Json all = Json::array();
    for (const std::string& value : values) all.push_back(clause("!=", name, value));
    return group("AND", std::move(all));
  }

  Result<Json> write_missing(const Filter& filter, bool is_negated, std::string_view name) const {
    const std::string& label = node_.settings.missing_label;
    if (node_.notes().has_unknown_label) {
      return Problem{reason::unsupported,
                     concat({"The node does not take ", quote(label),
                             " for a missing value. If it has another missing_data_alias, give "
                             "that as its missingLabel."})};
    }
    if (is_negated || !trusts_label(node_.field(filter.field), node_)) {
      return cannot(concat({"find the records by whether they have ", quote(filter.field)}));
    }
    // If the node has another label, this finds nothing, and not the records that hold ours.
    return group("AND", Json::array({clause("=", name, label), none_of({label}, name)}));
  }

  const Node& node_;
};

}  // namespace

Result<Json> write_filter(const Filter& filter, const Node& node) {
  if (filter.is_everything()) return group("AND", Json::array());
  return FilterWriter(node).write(filter, false, "");
}

Result<Difference> write_difference(const Filter& filter, const Node& node) {
  auto whole = write_filter(filter, node);
  if (whole) return Difference{.whole = std::move(*whole)};

  Filter written = everything();
  Filter unwritten = everything();
  for (const Filter& each : clauses_of(filter)) {
    (write_filter(each, node) ? written : unwritten).children.push_back(each);
  }
  auto excess = write_filter(both(written, negate(std::move(unwritten))), node);
  if (!excess) return std::move(whole.error());
  return Difference{.whole = std::move(*write_filter(written, node)), .excess = std::move(*excess)};
}

void collect_labelled_fields(const Filter& filter, const Node& node, Strings& fields) {
  const bool may_hold_label = is_long_list(filter) || filter.op == Op::missing;
  if (may_hold_label && trusts_label(node.field(filter.field), node)) {
    fields.push_back(filter.field);
  }
  for (const Filter& child : filter.children) collect_labelled_fields(child, node, fields);
}

}  // namespace crosstally::guppy
