#include "crosstally/counts/count_job.hpp"

#include "crosstally/base/limits.hpp"

namespace crosstally {

CountJob::CountJob(const Input& request, const Config& config)
    : request_(read_count_request(request, mentions)) {
  excluded = read_excluded(request["nodesFilter"], config);
  for (const AggregationSpec& spec : request_.aggregations) {
    const auto is_repeat = [&](const Facet& facet) {
      return facet.spec->spelling == spec.spelling;
    };
    if (std::any_of(facets_.begin(), facets_.end(), is_repeat)) continue;
    facets_.push_back({.spec = &spec,
                       .drops_clauses = !request_.filter_themselves &&
                                        has_own_clause(request_.filter, spec.field)});
  }
}

MaybeProblem CountJob::check(const NetworkTypes& types) const {
  for (const AggregationSpec& spec : request_.aggregations) {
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
  }
  return {};
}

void CountJob::reset(const NetworkTypes& types, std::size_t nodes) {
  totals_.assign(nodes, nullptr);
  for (Facet& facet : facets_) {
    const AggregationSpec& spec = *facet.spec;
    const NetworkType& type = types.find(spec.field)->second;
    const bool numbers = spec.wants_numbers() || (type.is_numeric() && !spec.wants_values);
    facet.tallies.clear();
    if (numbers) facet.tallies.push_back(create_numbers_tally(spec, type, nodes));
    if (!numbers || spec.wants_values) {
      facet.tallies.push_back(create_values_tally(spec, request_.include_missing, nodes));
    }
  }
}

void CountJob::start(Source& source) {
  const ScopePtr scope = source.scope(request_.filter);
  totals_[source.index()] = ask_total(source, scope);
  for (const Facet& facet : facets_) {
    if (source.problem()) return;
    const ScopePtr own = facet.drops_clauses
                             ? source.scope(without_own_clauses(request_.filter, facet.spec->field))
                             : scope;
    for (const auto& tally : facet.tallies) tally->start(source, own);
  }
}

MaybeProblem CountJob::refine(Sources sources) {
  for (const Facet& facet : facets_) {
    for (const auto& tally : facet.tallies) {
      if (auto problem = tally->refine(sources)) return problem;
    }
  }
  return {};
}

MaybeProblem CountJob::write(Sources sources, Report& report) {
  Count total = 0;
  for (const Source* source : sources) total += hits(*source);
  if (total > limits::count) report.complete = false;
  report.body["total"] = total;
  report.facets.reserve(facets_.size());
  for (const Facet& facet : facets_) {
    FacetReport& result = report.facets.emplace_back(facet.spec->spelling, report.complete);
    for (const auto& tally : facet.tallies)
      result.exact &= tally->write(sources, result, report.packed);
  }
  return {};
}

JobPtr create_count_job(const Input& request, const Config& config) {
  request.allow_only({"filters", "aggregations", "nodesFilter", "include_missing",
                      "aggregations_filter_themselves"});
  return std::make_unique<CountJob>(request, config);
}

}  // namespace crosstally
