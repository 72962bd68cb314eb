import type { FieldInfo } from 'crosstally';
import { useState } from 'preact/hooks';
import {
  histogramPlot,
  PlotView,
  seriesOf,
  unplottedOf,
  valuesPlot,
  type Plot,
} from '../charts/field-charts.js';
import { barDrawing, savePicture } from '../export/picture.js';
import { isNumeric } from '../state/catalogue.js';
import { partOf, statsName } from '../state/aggregations.js';
import { usePortal, type Portal } from '../state/portal.js';
import {
  bucketCount,
  countText,
  formatMean,
  formatValue,
  isLeftOut,
  shareCount,
  totalCount,
  type Count,
} from '../words/figures.js';
import { filterLine, provenance } from '../words/provenance.js';
import { isoDay } from '../words/ranges.js';
import { listMayBeShort } from '../words/text.js';
import { Figure, Icon, Measure, Percent, Remarks, Scroller } from './parts.js';
import { Unplotted } from './range-facet.js';

function saveChart(portal: Portal, { name }: FieldInfo, plot: Plot): void {
  const { result, isKnown, loading } = portal.counts.value;
  if (!result || !isKnown || loading) return;
  const captions = [
    ...(plot.isCut ? ['Only the commonest values are shown.'] : []),
    ...unplottedOf(result.aggregations[name]).map(
      ({ count, words }) =>
        `Not shown: ${countText(count)} ${portal.recordsWord(count.least)} ${words}.`,
    ),
    filterLine(portal),
    ...(portal.filtered.value.includes(name)
      ? ['The chart leaves out the filter on its own field.']
      : []),
    ...provenance(portal, [result], [name]),
    portal.settings.credit?.text ?? '',
  ];
  const drawing = barDrawing({
    bars: plot.bars,
    series: seriesOf(portal, { ...plot, isSkewed: false }),
  });
  savePicture({ title: portal.catalogue.labelOf(name), ...drawing, captions });
}

function StatsLine({ field }: { field: FieldInfo }) {
  const { counts, filtered } = usePortal();
  const isDate = field.type === 'date';
  const part = partOf(counts.value, statsName(field.name));
  const stats = part.aggregation?.stats;
  if (!stats) return null;
  if (stats.min === null || stats.max === null || stats.avg === null) return null;
  const format = isDate ? isoDay : formatValue;
  return (
    <p class="muted">
      {filtered.value.includes(field.name) ? 'Within the filter: from' : 'From'}{' '}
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

function PlotTable({ label, plot, whole }: { label: string; plot: Plot; whole?: Count }) {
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
                    <Figure count={row.isKnown ? count : undefined} />{' '}
                    {column === 0 && row.isKnown && (
                      <Percent part={count} whole={whole} inBrackets />
                    )}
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
  const valuesHint = part.isExact && plot.isCut ? 'The commonest values. ' : '';
  return (
    <section class="card chart" aria-label={`${label} chart`}>
      <div class="card-head">
        <h2>{label}</h2>
        <button
          type="button"
          class="quiet"
          aria-disabled={reading.loading}
          onClick={() => saveChart(portal, field, plot)}
        >
          Save SVG
        </button>
        <button type="button" class="quiet" onClick={() => setTable(!isTable)}>
          {isTable ? 'Show chart' : 'Show table'}
        </button>
        <p class="muted">
          {part.isKnown && !part.isExact && (
            <span class="pill caution">
              {reading.result?.complete ? 'Not exact' : 'Incomplete'}
            </span>
          )}
          {hasRange ? 'Drag across the bars to pick a range.' : `${valuesHint}Click one to filter.`}
        </p>
      </div>
      {isTable ? (
        <PlotTable label={label} plot={plot} whole={aggregation && totalCount(aggregation)} />
      ) : (
        <PlotView field={field} plot={plot} horizontal={!hasRange} />
      )}
      <StatsLine field={field} />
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
