#include "crosstally/counts/request.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/network/schema.hpp"
#include "crosstally/reply/bucket_list.hpp"

namespace crosstally {
namespace {

std::optional<Interval> read_histogram(const Input& histogram) {
  if (!histogram || histogram.json().is_boolean()) {
    return histogram.flag_or(false) ? std::optional(Interval{}) : std::nullopt;
  }
  histogram.allow_only({"interval"});
  const Input interval = histogram["interval"];
  if (!interval.json().is_string()) return Interval{.width = interval.positive_or(0)};
  for (const Calendar unit : {Calendar::day, Calendar::month, Calendar::year}) {
    if (interval.text() == calendar_name(unit)) return Interval{.calendar = unit};
  }
  interval.reject("must be a number above 0, or for a date \"day\", \"month\" or \"year\".");
  return {};
}

std::optional<Bound> read_range_bound(const Input& input, bool inclusive) {
  if (!input) return {};
  if (input.json().is_number()) return number_bound(input.json().get<double>(), inclusive);
  const std::string text = input.json().is_string() ? input.text() : "";
  if (!parse_number(text) && !parse_date(text)) {
    input.reject("must be a number, or a date such as 2024-01-31.");
  }
  return Bound{.text = text, .inclusive = inclusive};
}

bool is_backwards(const Bound& from, const Bound& to) {
  const auto first = parse_number(from.text);
  const auto last = parse_number(to.text);
  if (first && last) return *first > *last;
  const auto start = parse_date(from.text);
  const auto end = parse_date(to.text);
  return start && end && start->first > end->first;
}

RangeSpec read_range_spec(const Input& input, const std::string& field) {
  input.allow_only({"from", "to", "key"});
  RangeSpec range{.label = Json::object(), .filter = leaf(Op::range, field)};
  const auto& from = range.filter.lower = read_range_bound(input["from"], true);
  const auto& to = range.filter.upper = read_range_bound(input["to"], false);
  if (from && to && is_backwards(*from, *to)) input.reject("has from above to: swap them.");
  if (from) range.label["from"] = input["from"].json();
  if (to) range.label["to"] = input["to"].json();
  range.label["key"] =
      input["key"].text_or(concat({from ? from->text : "*", "-", to ? to->text : "*"}));
  if (!from && !to) {
    range.label["unbounded"] = true;
    range.filter = {.op = Op::not_in, .field = field, .children = {leaf(Op::missing, field)}};
  }
  return range;
}

void read_options(const Input& options, AggregationSpec& spec) {
  options.allow_only({"field", "values", "top", "contains", "byNode", "cardinality", "stats",
                      "histogram", "ranges"});
  spec.top = options["top"].whole_or(0, 1, limits::top);
  spec.contains = fold_case(options["contains"].text_or(""));
  check_pattern(options["contains"], spec.contains);
  if (const Input values = options["values"]) {
    if (values.json().empty() || values.json().size() > limits::top) {
      return values.reject(concat({"must list 1 to ", format_count(limits::top), " values."}));
    }
    for (const Input& value : values.items()) spec.values.push_back(value.scalar());
    sort_unique(spec.values);
  }
  spec.by_node = options["byNode"].flag_or(false);
  spec.cardinality = options["cardinality"].flag_or(false);
  spec.stats = options["stats"].flag_or(false);
  spec.histogram = read_histogram(options["histogram"]);
  if (const Input ranges = options["ranges"]) {
    if (ranges.json().size() > limits::ranges) {
      return ranges.reject(
          concat({"has more than the limit of ", format_count(limits::ranges), " ranges."}));
    }
    auto& specs = spec.ranges.emplace();
    for (const Input& range : ranges.items()) specs.push_back(read_range_spec(range, spec.field));
  }
  spec.wants_values = spec.top > 0 || spec.cardinality || options["contains"] || options["values"];
}

}  // namespace

Filter bucket_filter(std::string_view field, std::string_view key) {
  if (key == missing_key) return leaf(Op::missing, field);
  if (key == not_available_key) return leaf(Op::not_available, field);
  return leaf(Op::terms, field, {std::string(key)});
}

CountRequest read_count_request(const Input& request, Mentions& mentions) {
  CountRequest counts;
  const Input aggregations = request["aggregations"];
  const bool include_missing = request["include_missing"].flag_or(true);
  const auto add = [&](const std::string& name, const Input& place) -> AggregationSpec& {
    const std::string field = place.json().is_object() ? place["field"].text_or(name) : name;
    return counts.aggregations.emplace_back(
        AggregationSpec{.field = mention(mentions, field, place.path()),
                        .spelling = name,
                        .path = place.path(),
                        .include_missing = include_missing});
  };
  if (aggregations.json().size() > limits::aggregations) {
    aggregations.reject(
        concat({"names more than the limit of ", format_count(limits::aggregations), " fields."}));
  } else if (aggregations.json().is_array()) {
    for (const Input& name : aggregations.items()) {
      const bool is_repeat =
          std::ranges::count(counts.aggregations, name.text(), &AggregationSpec::spelling) > 0;
      if (!is_repeat) add(name.text(), name);
    }
  } else if (aggregations.json().is_object()) {
    for (const auto& [name, options] : aggregations.members()) {
      AggregationSpec& spec = add(name, options);
      if (!options.json().empty()) read_options(options, spec);
    }
  } else if (aggregations) {
    aggregations.expected("a list of field names, or an object of options by field");
  }
  counts.filter = read_sqon(request["filters"], mentions);
  if (const Input given = request["aggregations_filter_themselves"]) {
    counts.filter_themselves = given.flag_or(false);
  }
  return counts;
}

}  // namespace crosstally
