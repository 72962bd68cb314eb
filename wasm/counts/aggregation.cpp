#include "crosstally/counts/aggregation.hpp"

namespace crosstally {

Aggregation::Aggregation(const AggregationSpec& spec, AggregationTree& tree) : spec_(&spec) {
  const bool is_numeric = tree.types.find(spec.field)->second.is_numeric();
  const bool has_numbers = spec.wants_numbers() || (is_numeric && !spec.wants_values);
  const bool has_summary = has_numbers && (spec.shows_stats() || !spec.percentiles.empty());
  if (has_numbers) aggregators_.push_back(create_numbers_aggregator(spec, tree));
  if (has_summary) aggregators_.push_back(create_summary_aggregator(spec));
  if (!has_numbers || spec.wants_values)
    aggregators_.push_back(create_values_aggregator(spec, tree));
  is_summary_ = has_summary || spec.cardinality || !spec.inner.empty();
}

void Aggregation::start(const CohortPtr& cohort) {
  cohorts_.start(cohort->source(), cohort);
  for (const AggregatorPtr& aggregator : aggregators_) aggregator->start(cohort);
}

bool Aggregation::is_contradicted(const Source& source) const {
  return cohorts_[source]->size().is_contradicted() ||
         std::ranges::any_of(aggregators_, [&](const AggregatorPtr& aggregator) {
           return aggregator->is_contradicted(source);
         });
}

void Aggregation::measure(Sources sources) {
  for (const AggregatorPtr& aggregator : aggregators_) aggregator->measure(sources);
}

MaybeProblem Aggregation::refine(Sources sources) {
  for (const AggregatorPtr& aggregator : aggregators_) {
    if (auto problem = aggregator->refine(sources)) return problem;
  }
  return {};
}

Json Aggregation::write(const ResultWriter& writer, Causes& outer_causes) {
  Causes causes = writer.causes();
  std::vector<Bounds> sizes;
  sizes.reserve(writer.sources().size());
  for (const Source* source : writer.sources()) {
    const AskedCount& size = cohorts_[*source]->size();
    sizes.push_back(size.bounds());
    size.explain(causes);
  }
  Json result;
  write_bounds(result, "total", writer.sum(sizes, causes));
  for (const AggregatorPtr& aggregator : aggregators_) aggregator->write(writer, result, causes);
  causes.write(result);
  outer_causes.add(causes);
  return result;
}

MaybeProblem check_aggregation(const AggregationSpec& spec, const NetworkTypes& types) {
  const NetworkType& type = types.find(spec.field)->second;
  if (spec.wants_numbers() && !type.numeric()) {
    return Problem{
        reason::invalid_request,
        concat({spec.path,
                " asks for stats, percentiles, a histogram or ranges, which need a number "
                "or date, but the field's type is ",
                type_name(type.type()), "."})};
  }
  if (spec.histogram && spec.histogram->calendar != Calendar::none &&
      type.numeric() != FieldType::date && !type.is_guessed()) {
    return Problem{reason::invalid_request,
                   concat({spec.path, ".histogram.interval must be a number, as the field is."})};
  }
  const bool has_buckets = !(spec.wants_numbers() || type.is_numeric()) || spec.wants_values ||
                           spec.histogram || spec.ranges;
  if (!spec.inner.empty() && !has_buckets) {
    return Problem{reason::invalid_request,
                   concat({spec.path,
                           " has inner aggregations, but no buckets to hold them: add "
                           "histogram or ranges."})};
  }
  for (const AggregationSpec& inner : spec.inner) {
    if (auto problem = check_aggregation(inner, types)) return problem;
  }
  return {};
}

}  // namespace crosstally
