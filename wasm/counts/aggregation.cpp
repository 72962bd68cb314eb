#include "crosstally/counts/aggregation.hpp"

namespace crosstally {

Aggregation::Aggregation(const AggregationSpec& spec, const NetworkTypes& types) : spec_(&spec) {
  const NetworkType& type = types.find(spec.field)->second;
  const bool has_numbers = spec.wants_numbers() || (type.is_numeric() && !spec.wants_values);
  if (has_numbers) aggregators_.push_back(create_numbers_aggregator(spec, type));
  if (!has_numbers || spec.wants_values) aggregators_.push_back(create_values_aggregator(spec));
  is_summary_ = spec.cardinality || (has_numbers && spec.shows_stats());
}

void Aggregation::start(const CohortPtr& cohort) {
  cohorts_.start(cohort->source(), cohort);
  for (const AggregatorPtr& aggregator : aggregators_) aggregator->start(cohort);
}

bool Aggregation::is_contradicted(const Source& source) const {
  return std::ranges::any_of(aggregators_, [&](const AggregatorPtr& aggregator) {
    return aggregator->is_contradicted(source);
  });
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
    return Problem{reason::invalid_request,
                   concat({spec.path,
                           " asks for stats, a histogram or ranges, which need a number "
                           "or date, but the field's type is ",
                           type_name(type.type()), "."})};
  }
  if (spec.histogram && spec.histogram->calendar != Calendar::none &&
      type.numeric() != FieldType::date && !type.is_guessed()) {
    return Problem{reason::invalid_request,
                   concat({spec.path, ".histogram.interval must be a number, as the field is."})};
  }
  return {};
}

}  // namespace crosstally
