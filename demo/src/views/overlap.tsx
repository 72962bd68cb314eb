import { Venn, vennHeight } from '../charts/venn.js';
import type { Cohort } from '../cohorts/cohort.js';
import { savePicture } from '../export/picture.js';
import { usePortal } from '../state/portal.js';
import { useQueries } from '../state/use-queries.js';
import { partsFit, regionsOf } from '../tables/overlap.js';
import type { Table } from '../tables/table.js';
import { countText, totalCount } from '../words/figures.js';
import { cohortLines, provenance } from '../words/provenance.js';
import { attempt, visitorMessageOf } from '../words/text.js';
import { Notice } from './parts.js';
import { CohortPicker } from './pickers.js';
import { ResultTable } from './result-table.js';

const mostCohorts = 3;
const title = 'Overlap of cohorts';

function Regions({ cohorts }: { cohorts: Cohort[] }) {
  const portal = usePortal();
  const { address, federation } = portal;
  const { value: regions = [], error } = attempt(() =>
    regionsOf(cohorts, address.choices.value.count),
  );
  const parts = error
    ? []
    : [...regions, ...cohorts.map(({ name, filters }) => ({ label: `All of ${name}`, filters }))];
  const readings = useQueries(parts.map(({ filters }) => ({ ...address.scope.value, filters })));
  const problem = error ?? readings.find((reading) => reading.error)?.error;
  if (problem) return <Notice bad>{visitorMessageOf(problem)}</Notice>;

  const results = readings.map(({ result, isKnown }) => (isKnown ? result : undefined));
  const counts = results.map((result) => result && totalCount(result));
  const partsOf = (cohort: number) => counts.filter((_, i) => regions[i]?.inside.includes(cohort));
  if (!cohorts.every((_, i) => partsFit(counts[regions.length + i], partsOf(i)))) {
    return (
      <Notice bad>
        <p>The parts do not add up, as a node’s data changed while they were being counted.</p>
        <button type="button" onClick={() => federation.clearCache()}>
          Count again
        </button>
      </Notice>
    );
  }

  const table: Table = {
    title,
    corner: 'Part',
    columns: ['Count'],
    rows: parts.map(({ label }, i) => ({
      label,
      isTotal: i >= regions.length,
      cells: [{ count: counts[i] }],
    })),
    notes: [],
    aggregations: [],
  };
  const definitions = cohortLines(portal, cohorts);
  const texts = counts.map((count) => (count ? countText(count) : '…'));
  const drawing = (
    <Venn
      names={cohorts.map(({ name }) => name)}
      regions={regions.map(({ inside }, i) => ({ inside, text: texts[i] ?? '' }))}
    />
  );
  const height = vennHeight(cohorts.length);
  const isFinal = !readings.some(({ loading }) => loading);
  const save = () => {
    const known = results.filter((result) => !!result);
    const captions = ['The areas are not to scale.', ...definitions, ...provenance(portal, known)];
    savePicture({ title, height, drawing, captions });
  };
  return (
    <div class="overlap">
      <div>
        <svg
          viewBox={`140 0 440 ${height}`}
          role="img"
          aria-label="The table’s counts as overlapping circles"
        >
          {drawing}
        </svg>
        <button
          type="button"
          class="quiet"
          aria-disabled={!isFinal}
          onClick={() => isFinal && save()}
        >
          Save SVG
        </button>
      </div>
      <ResultTable table={table} readings={readings} definitions={definitions} />
    </div>
  );
}

export function Overlap() {
  const cohorts = usePortal().address.choices.value.cohorts.slice(0, mostCohorts);
  return (
    <section class="card" aria-label="Overlap">
      <div class="card-head">
        <h2>Overlap</h2>
        <p class="muted">Tick two or three cohorts. The filter above does not apply to them.</p>
      </div>
      <CohortPicker most={mostCohorts} />
      {cohorts.length > 1 && <Regions cohorts={cohorts} />}
    </section>
  );
}
