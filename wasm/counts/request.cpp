#include "crosstally/counts/request.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/config/entities.hpp"
#include "crosstally/counts/has_conditions.hpp"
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

std::vector<double> read_percentiles(const Input& list) {
  std::vector<double> percents;
  if (list && (list.json().empty() || list.json().size() > limits::percentiles)) {
    list.reject(concat({"must list 1 to ", format_count(limits::percentiles), " percents."}));
    return percents;
  }
  for (const Input& item : list.items()) {
    const double percent = item.json().is_number() ? item.json().get<double>() : -1;
    if (percent < 0 || percent > 100) item.reject("must be a number from 0 to 100.");
    percents.push_back(percent);
  }
  return percents;
}

BucketOrder read_order(const Input& order) {
  const std::string name = order.text_or("count");
  if (name == "dictionary") return BucketOrder::dictionary;
  if (name == "key") return BucketOrder::key;
  if (name != "count")
    order.reject(concat({"is ", quote(name), ": use count, dictionary or key."}));
  return BucketOrder::count;
}

void read_options(const Input& options, AggregationSpec& spec) {
  options.allow_only({"field", "values", "top", "order", "contains", "byNode", "cardinality",
                      "stats", "percentiles", "histogram", "ranges", "aggregations"});
  spec.top = options["top"].whole_or(0, 1, limits::top);
  spec.order = read_order(options["order"]);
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
  spec.percentiles = read_percentiles(options["percentiles"]);
  spec.histogram = read_histogram(options["histogram"]);
  if (const Input ranges = options["ranges"]) {
    if (ranges.json().size() > limits::ranges) {
      return ranges.reject(
          concat({"has more than the limit of ", format_count(limits::ranges), " ranges."}));
    }
    auto& specs = spec.ranges.emplace();
    for (const Input& range : ranges.items()) specs.push_back(read_range_spec(range, spec.field));
  }
  spec.wants_values = spec.top > 0 || spec.cardinality || options["contains"] ||
                      options["values"] || options["order"];
}

class AggregationsReader {
 public:
  // Each spec starts as a copy of `common`.
  AggregationsReader(AggregationSpec common, Mentions& mentions)
      : common_(std::move(common)), mentions_(mentions) {}

  // `groups` is how many buckets hold these, as far as the request tells.
  std::vector<AggregationSpec> read(const Input& aggregations, std::size_t depth,
                                    std::size_t groups) {
    std::vector<AggregationSpec> specs;
    if (!aggregations) return specs;
    count_ += aggregations.json().size();
    if (count_ > limits::aggregations) {
      aggregations.reject(concat(
          {"names more than the limit of ", format_count(limits::aggregations), " fields."}));
    } else if (depth > limits::aggregation_depth) {
      aggregations.reject(concat({"goes past the limit: aggregations may be ",
                                  format_count(limits::aggregation_depth), " deep."}));
    } else if (aggregations.json().is_array()) {
      for (const Input& name : aggregations.items()) {
        const bool is_repeat =
            std::ranges::count(specs, name.text(), &AggregationSpec::spelling) > 0;
        if (!is_repeat) specs.push_back(named(name.text(), name));
      }
    } else if (aggregations.json().is_object()) {
      for (const auto& [name, options] : aggregations.members()) {
        AggregationSpec& spec = specs.emplace_back(named(name, options));
        if (options.json().empty()) continue;
        read_options(options, spec);
        const std::size_t buckets =
            std::max({spec.top, spec.ranges ? spec.ranges->size() : 0, std::size_t{1}});
        spec.inner =
            read(options["aggregations"], depth + 1, std::min(groups * buckets, limits::groups));
        if (!spec.inner.empty() && groups * buckets > limits::groups)
          options.reject(too_many_groups());
      }
    } else {
      aggregations.expected("a list of field names, or an object of options by field");
    }
    return specs;
  }

 private:
  AggregationSpec named(const std::string& name, const Input& place) const {
    const std::string field = place.json().is_object() ? place["field"].text_or(name) : name;
    AggregationSpec spec = common_;
    spec.field = mention(mentions_, field, place.path());
    spec.spelling = name;
    spec.path = place.path();
    return spec;
  }

  AggregationSpec common_;
  Mentions& mentions_;
  std::size_t count_ = 0;
};

}  // namespace

bool AggregationSpec::wants_value(std::string_view value) const {
  return (values.empty() || std::binary_search(values.begin(), values.end(), value)) &&
         (contains.empty() || has(fold_case(value), contains));
}

std::string too_many_groups() {
  return concat({"takes the table past its limit of ", format_count(limits::groups),
                 " groups. Use top, a wider interval or fewer ranges, or put the field with the "
                 "most values innermost."});
}

Filter bucket_filter(std::string_view field, std::string_view key) {
  if (key == missing_key) return leaf(Op::missing, field);
  if (key == not_available_key) return leaf(Op::not_available, field);
  return leaf(Op::terms, field, {std::string(key)});
}

CountRequest read_count_request(const Input& request, const Config& config, Mentions& mentions) {
  CountRequest counts;
  if (const Input count = request["count"]) counts.entity = find_entity(count, config.entities);
  const bool counts_entities = counts.entity != nullptr;
  const AggregationSpec common{.include_missing = request["include_missing"].flag_or(true),
                               .counts_entities = counts_entities};
  counts.aggregations = AggregationsReader(common, mentions).read(request["aggregations"], 1, 1);
  counts.filter = read_sqon(request["filters"], mentions, counts_entities);
  if (has_conditions(counts.filter).size() > limits::has_conditions) {
    request["filters"].reject(
        concat({"holds more than the limit of ", format_count(limits::has_conditions),
                " different has conditions."}));
  }
  if (const Input given = request["aggregations_filter_themselves"]) {
    counts.filter_themselves = given.flag_or(false);
  }
  return counts;
}

}  // namespace crosstally
