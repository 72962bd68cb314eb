import type { FieldInfo, Stats } from 'crosstally';
import { useState } from 'preact/hooks';
import { histogramPlot, PlotView, valuesPlot, type Plot } from '../charts/field-charts.js';
import { isNumeric } from '../state/catalogue.js';
import { topValues } from '../state/counts.js';
import { usePortal } from '../state/portal.js';
import { formatMean, formatValue, type Certainty } from '../words/figures.js';
import { isoDay } from '../words/ranges.js';
import { Figure, Scroller } from './parts.js';
import { Unplotted } from './range-facet.js';

const caveats = { atLeast: 'Incomplete', about: 'Approximate' };

function StatsLine(props: { stats: Stats; field: FieldInfo; certainty: Certainty }) {
  const { stats, field } = props;
  const isDate = field.type === 'date';
  const isFiltered = usePortal().filtered.value.includes(field.name);
  if (stats.min === null || stats.max === null || stats.avg === null) return null;
  // A missing node can move these either way.
  const certainty = props.certainty === 'atLeast' ? 'about' : props.certainty;
  const format = isDate ? isoDay : formatValue;
  return (
    <p class="muted">
      {isFiltered ? 'Before its own filter: from' : 'From'}{' '}
      <Figure value={stats.min} certainty={certainty} format={format} /> to{' '}
      <Figure value={stats.max} certainty={certainty} format={format} />
      {!isDate && (
        <>
          , mean <Figure value={stats.avg} certainty={certainty} format={formatMean} />
        </>
      )}
      .
    </p>
  );
}

function PlotTable({
  label,
  plot,
  certainty,
}: {
  label: string;
  plot: Plot;
  certainty: Certainty;
}) {
  return (
    <Scroller label={`Table of ${label}`}>
      <table>
        <thead>
          <tr>
            <th scope="col">{label}</th>
            <th scope="col" class="number">
              Count
            </th>
          </tr>
        </thead>
        <tbody>
          {plot.bars.map((bar, i) => (
            <tr key={i}>
              <th scope="row">
                <button type="button" class="quiet" onClick={() => plot.pick(i, i)}>
                  {bar.label}
                </button>
              </th>
              <td class="number">
                <Figure value={bar.count} certainty={certainty} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

function ChartCard({ field }: { field: FieldInfo }) {
  const portal = usePortal();
  const [isTable, setTable] = useState(false);
  const { aggregation, certainty } = portal.partOf(portal.counts.value, field.name);
  const label = portal.catalogue.labelOf(field.name);
  const hasRange = isNumeric(field);
  const plot = (hasRange ? histogramPlot : valuesPlot)(portal, field);
  const valuesHint = plot.bars.length >= topValues ? 'The commonest values. ' : '';
  return (
    <section class="card chart" aria-label={`${label} chart`}>
      <div class="card-head">
        <h2>{label}</h2>
        {(certainty === 'atLeast' || certainty === 'about') && (
          <span class="pill caution">{caveats[certainty]}</span>
        )}
        <button type="button" class="quiet" onClick={() => setTable(!isTable)}>
          {isTable ? 'Show chart' : 'Show table'}
        </button>
        <p class="muted">
          {hasRange ? 'Drag across the bars to pick a range.' : `${valuesHint}Click one to filter.`}
        </p>
      </div>
      {isTable ? (
        <PlotTable label={label} plot={plot} certainty={certainty} />
      ) : (
        <PlotView field={field} plot={plot} horizontal={!hasRange} />
      )}
      {aggregation?.stats && (
        <StatsLine stats={aggregation.stats} field={field} certainty={certainty} />
      )}
      <Unplotted field={field} />
    </section>
  );
}

export function Overview() {
  const { catalogue } = usePortal();
  return (
    <div class="charts">
      {catalogue.charts.value.map((field) => (
        <ChartCard key={field.name} field={field} />
      ))}
    </div>
  );
}
