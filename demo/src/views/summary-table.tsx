import { requireCountable } from '../filters/membership.js';
import { usePortal } from '../state/portal.js';
import { useQueries } from '../state/use-queries.js';
import { byField, columnsOf, summaryAggregations, summaryPlan } from '../tables/summary-table.js';
import { summaryTable, wholeColumn, type SummaryPlan } from '../tables/summary-table.js';
import { cohortLines, filterLine } from '../words/provenance.js';
import { attempt, visitorMessageOf } from '../words/text.js';
import { Notice } from './parts.js';
import { CohortPicker, FieldList, FieldOptions, Select } from './pickers.js';
import { NoTable, ResultTable } from './result-table.js';

const mostCohorts = 8;

function ByCohort({ plan }: { plan: SummaryPlan }) {
  const portal = usePortal();
  const { address, catalogue } = portal;
  const { count, cohorts: linked } = address.choices.value;
  const cohorts = linked.slice(0, mostCohorts);
  const aggregations = summaryAggregations(plan);
  const { value: requests = [], error } = attempt(() =>
    cohorts.map((cohort) => {
      requireCountable(cohort, count);
      return { ...address.scope.value, filters: cohort.filters, aggregations };
    }),
  );
  const readings = useQueries(requests);
  const problem = error ?? readings.find((reading) => reading.error)?.error;
  if (problem) return <Notice bad>{visitorMessageOf(problem)}</Notice>;
  if (cohorts.length === 0) return null;
  const columns = cohorts.map(({ name }, i) =>
    wholeColumn(name, readings[i]?.isKnown ? readings[i].result : undefined),
  );
  const table = summaryTable(plan, { columns, notes: [] }, catalogue);
  return (
    <ResultTable table={table} readings={readings} definitions={cohortLines(portal, cohorts)} />
  );
}

function OfSearch({ plan }: { plan: SummaryPlan }) {
  const portal = usePortal();
  const { counts, catalogue } = portal;
  const { result } = counts.value;
  const isAsked = Object.keys(summaryAggregations(plan)).every(
    (name) => result?.aggregations[name],
  );
  if (!result || !isAsked || plan.fields.length === 0) return <NoTable />;
  const table = summaryTable(plan, columnsOf(result, plan, catalogue), catalogue);
  return <ResultTable table={table} readings={[counts.value]} definitions={[filterLine(portal)]} />;
}

export function SummaryTable() {
  const { address, catalogue } = usePortal();
  const choices = address.choices.value;
  const plan = summaryPlan(choices, catalogue);
  const offered = catalogue.countable.value;
  return (
    <section class="card" aria-label="Summary table">
      <div class="card-head">
        <h2>Summary table</h2>
      </div>
      <div class="controls">
        <Select
          label="Columns"
          value={plan.by ? choices.by : ''}
          onChange={(by) => address.go({ by })}
        >
          <option value="">Overall only</option>
          <option value="node">By node</option>
          <option value="cohort">By saved cohort</option>
          <FieldOptions fields={offered} valueFor={byField} />
        </Select>
        <FieldList
          label="Add a field"
          offered={offered}
          chosen={plan.fields}
          onChange={(fields) => address.go({ fields })}
        />
      </div>
      {plan.by === 'cohort' && <CohortPicker most={mostCohorts} />}
      {plan.by === 'cohort' ? <ByCohort plan={plan} /> : <OfSearch plan={plan} />}
    </section>
  );
}
