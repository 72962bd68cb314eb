// A field's counts as a chart: a histogram for numbers and dates, and bars for other values.
import { selectedKeys } from 'crosstally';
import type { Aggregation, Bucket, FieldInfo } from 'crosstally';
import { useEffect, useRef } from 'preact/hooks';
import { changeRange, excludedKeys, rangeOf, toggleTicked } from '../filters/selection.js';
import { partOf, topValues, valueRows, type Row } from '../state/aggregations.js';
import { isDark } from '../state/media.js';
import { usePortal, type Portal } from '../state/portal.js';
import { bucketCount, shareCount } from '../words/figures.js';
import { bucketLabel, isoInstant, tickLabel, toLastNumber, toNumber } from '../words/ranges.js';
import { isSentinel, noneFromSome, valueLabel } from '../words/text.js';
import { createChart, type Bar, type ChartModel } from './stacked-chart.js';

export interface Plot {
  bars: (Bar & { row: Row })[];
  /** The filter has a clause on the field, and the bars outside it are faded. */
  hasSelection: boolean;
  /** Only the commonest values are among the bars. */
  isCut?: boolean;
  /** One bar would dwarf the rest on an even scale. */
  isSkewed?: boolean;
  /** Filters on these bars, or stops filtering if they are the selection. */
  pick: (first: number, last: number) => void;
}

function isSkewed(buckets: Bucket[]): boolean {
  const heights = buckets.map(({ doc_count }) => doc_count).filter((count) => count > 0);
  const [tallest = 0, next = 0] = heights.sort((a, b) => b - a);
  return heights.length > 2 && tallest > 20 * next;
}

/** The records that a histogram cannot show. */
export function unplottedOf(aggregation: Aggregation | undefined) {
  const atMost = aggregation?.exact ? undefined : null;
  return [
    { count: { least: aggregation?.missing ?? 0, atMost }, words: 'with no value' },
    {
      count: { least: aggregation?.notAvailable ?? 0, atMost },
      words: 'on nodes without this field',
    },
  ].filter(({ count }) => count.least > 0);
}

export function histogramPlot(portal: Portal, { name, type }: FieldInfo): Plot {
  const { counts, filters, address } = portal;
  const { aggregation, isKnown } = partOf(counts.value, name);
  const { buckets = [], interval = 1 } = aggregation?.histogram ?? {};
  const isDate = type === 'date';
  const range = rangeOf(filters.value, name);
  const from = toNumber(range?.from ?? range?.above ?? -Infinity, isDate);
  const to = toNumber(range?.to ?? Infinity, isDate);
  const max = toLastNumber(range?.max ?? Infinity, isDate);
  const bound = (edge: number) => (isDate ? isoInstant(edge) : edge);
  return {
    bars: buckets.map((bucket) => ({
      tick: tickLabel(bucket, interval),
      label: bucketLabel(bucket, interval),
      count: bucketCount(bucket),
      row: { ...bucket, isKnown },
      isFaded: bucket.to <= from || bucket.from >= to || bucket.from > max,
    })),
    hasSelection: range !== null,
    isSkewed: isSkewed(buckets),
    pick(first, last) {
      const [start, end] = [buckets[first]?.from, buckets[last]?.to];
      if (start === undefined || end === undefined) return;
      const next = start === from && end === to ? null : { from: bound(start), to: bound(end) };
      address.go({ filters: changeRange(filters.value, name, next) });
    },
  };
}

export function valuesPlot(portal: Portal, field: FieldInfo): Plot {
  const { name } = field;
  const { counts, filters, address } = portal;
  const ticked = selectedKeys(filters.value, name);
  const excluded = excludedKeys(filters.value, name);
  const list = { ...partOf(counts.value, name), top: topValues };
  const { rows, isCut } = valueRows(counts.value, field, list, ticked.slice(0, topValues));
  return {
    bars: rows.map((row) => ({
      tick: isSentinel(row.key) ? `(${valueLabel(row.key)})` : valueLabel(row.key),
      label: valueLabel(row.key),
      count: bucketCount(row),
      row,
      isFaded: excluded.includes(row.key) || (ticked.length > 0 && !ticked.includes(row.key)),
    })),
    hasSelection: ticked.length > 0,
    isCut,
    pick(first, last) {
      const bucket = rows[first];
      if (!bucket || first !== last) return;
      address.go({ filters: toggleTicked(filters.value, name, bucket.key) });
    },
  };
}

export function seriesOf(portal: Portal, { bars, isSkewed }: Plot): ChartModel['series'] {
  const { federation, colourOf, isStacked } = portal;
  // On a logarithmic scale, the parts of a bar would not show their shares.
  if (!isStacked || isSkewed) {
    return [{ name: 'All nodes', colour: colourOf(), counts: bars.map(({ count }) => count) }];
  }
  return federation.nodes.map(({ nodeId, name }) => ({
    name,
    colour: colourOf(nodeId),
    counts: bars.map(({ row }) => shareCount(row, nodeId)),
  }));
}

interface PlotProps {
  field: FieldInfo;
  plot: Plot;
  horizontal?: boolean;
  small?: boolean;
}

export function PlotView({ field, plot, horizontal = false, small = false }: PlotProps) {
  const portal = usePortal();
  const { counts, catalogue } = portal;
  const { isKnown, isExact } = partOf(counts.value, field.name);
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<ReturnType<typeof createChart>>(undefined);
  const pick = useRef(plot.pick);
  pick.current = plot.pick;

  useEffect(() => {
    if (canvas.current) chart.current = createChart(canvas.current, (...at) => pick.current(...at));
    return chart.current?.destroy;
  }, []);
  const model = {
    bars: plot.bars,
    series: seriesOf(portal, plot),
    isKnown,
    isLogarithmic: !!plot.isSkewed,
    horizontal,
    small,
  };
  const certainty = isExact ? 'exact' : 'inexact';
  const nothing = isExact ? 'Nothing to plot.' : noneFromSome;
  // Most counts come within 200 ms. Until then the last picture stays, greyed out by CSS.
  useEffect(() => {
    const timer = setTimeout(() => chart.current?.show(model), isKnown ? 0 : 200);
    return () => clearTimeout(timer);
  }, [JSON.stringify(model), isDark.value]);

  return (
    <div
      class={small ? 'plot small' : 'plot'}
      data-certainty={isKnown ? certainty : 'unknown'}
      style={{ '--bars': horizontal ? plot.bars.length : 0 }}
    >
      <canvas ref={canvas} role="img" aria-label={`Chart of ${catalogue.labelOf(field.name)}`} />
      {plot.isSkewed && <span class="scale">Logarithmic scale</span>}
      {plot.bars.length === 0 && (
        <p class="empty">{counts.value.loading ? 'Counting…' : nothing}</p>
      )}
    </div>
  );
}

export function Histogram({ field, small }: Pick<PlotProps, 'field' | 'small'>) {
  return <PlotView field={field} plot={histogramPlot(usePortal(), field)} small={small} />;
}
