import type { FieldInfo, Stats } from 'crosstally';
import { useState } from 'preact/hooks';
import { histogramPlot, PlotView, valuesPlot, type Plot } from '../charts/field-charts.js';
import { isNumeric } from '../state/catalogue.js';
import { partOf, topValues, type Part } from '../state/aggregations.js';
import { usePortal } from '../state/portal.js';
import { bucketCount, formatMean, formatValue, isLeftOut, shareCount } from '../words/figures.js';
import { isoDay } from '../words/ranges.js';
import { listMayBeShort } from '../words/text.js';
import { Figure, Icon, Measure, Remarks, Scroller } from './parts.js';
import { Unplotted } from './range-facet.js';

function StatsLine({ stats, field, part }: { stats: Stats; field: FieldInfo; part: Part }) {
  const isDate = field.type === 'date';
  const isFiltered = usePortal().filtered.value.includes(field.name);
  if (stats.min === null || stats.max === null || stats.avg === null) return null;
  const format = isDate ? isoDay : formatValue;
  return (
    <p class="muted">
      {isFiltered ? 'Before its own filter: from' : 'From'}{' '}
      <Measure text={format(stats.min)} part={part} /> to{' '}
      <Measure text={format(stats.max)} part={part} />
      {!isDate && (
        <>
          , mean <Measure text={formatMean(stats.avg)} part={part} />
        </>
      )}
      .
    </p>
  );
}

function PlotTable({ label, plot }: { label: string; plot: Plot }) {
  const nodes = usePortal().counts.value.result?.nodes.filter((node) => !isLeftOut(node)) ?? [];
  const sharers = nodes.length > 1 ? nodes : [];
  return (
    <Scroller label={`Table of ${label}`}>
      <table>
        <thead>
          <tr>
            <th scope="col">{label}</th>
            {['Count', ...sharers.map(({ name }) => name)].map((heading, i) => (
              <th key={i} scope="col" class="number">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {plot.bars.map(({ label: name, row, isFaded }, i) => {
            const isSelected = plot.hasSelection && !isFaded;
            const shares = sharers.map(({ nodeId }) => shareCount(row, nodeId));
            return (
              <tr key={i} class={isSelected ? 'selected' : undefined}>
                <th scope="row">
                  <button
                    type="button"
                    class="quiet"
                    aria-pressed={isSelected}
                    onClick={() => plot.pick(i, i)}
                  >
                    {name}
                    {isSelected && <Icon name="check" />}
                  </button>
                </th>
                {[bucketCount(row), ...shares].map((count, column) => (
                  <td key={column} class="number">
                    <Figure count={row.isKnown ? count : undefined} />
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroller>
  );
}

function ChartCard({ field }: { field: FieldInfo }) {
  const portal = usePortal();
  const [isTable, setTable] = useState(false);
  const reading = portal.counts.value;
  const part = partOf(reading, field.name);
  const { aggregation } = part;
  const label = portal.catalogue.labelOf(field.name);
  const hasRange = isNumeric(field);
  const plot = (hasRange ? histogramPlot : valuesPlot)(portal, field);
  const valuesHint = part.isExact && plot.bars.length >= topValues ? 'The commonest values. ' : '';
  return (
    <section class="card chart" aria-label={`${label} chart`}>
      <div class="card-head">
        <h2>{label}</h2>
        {part.isKnown && !part.isExact && (
          <span class="pill caution">{reading.result?.complete ? 'Not exact' : 'Incomplete'}</span>
        )}
        <button type="button" class="quiet" onClick={() => setTable(!isTable)}>
          {isTable ? 'Show chart' : 'Show table'}
        </button>
        <p class="muted">
          {hasRange ? 'Drag across the bars to pick a range.' : `${valuesHint}Click one to filter.`}
        </p>
      </div>
      {isTable ? (
        <PlotTable label={label} plot={plot} />
      ) : (
        <PlotView field={field} plot={plot} horizontal={!hasRange} />
      )}
      {aggregation?.stats && <StatsLine stats={aggregation.stats} field={field} part={part} />}
      <Unplotted field={field} />
      <Remarks part={part} consequence={hasRange ? 'The bars may be too low.' : listMayBeShort} />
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
