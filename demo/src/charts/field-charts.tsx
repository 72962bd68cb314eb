// A field's counts as a chart: a histogram for numbers and dates, and bars for other values.
import { selectedKeys, selectedRange, setRange, toggleBucket } from 'crosstally';
import type { Bucket, FieldInfo } from 'crosstally';
import { useEffect, useRef } from 'preact/hooks';
import { isDark } from '../state/media.js';
import { usePortal, type Portal } from '../state/portal.js';
import { bucketLabel, isoInstant, tickLabel, toNumber } from '../words/ranges.js';
import { isSentinel, noneFromSome, valueLabel } from '../words/text.js';
import { createChart, type Bar, type ChartModel } from './stacked-chart.js';

export interface Plot {
  bars: (Bar & Pick<Bucket, 'byNode'>)[];
  /** Filters on these bars, or stops filtering if they are the selection. */
  pick: (first: number, last: number) => void;
}

export function histogramPlot(portal: Portal, { name, type }: FieldInfo): Plot {
  const { counts, filters, address } = portal;
  const { histogram } = portal.partOf(counts.value, name).aggregation ?? {};
  const { buckets = [], interval = 1 } = histogram ?? {};
  const isDate = type === 'date';
  const range = selectedRange(filters.value, name);
  const from = toNumber(range?.from ?? range?.above ?? -Infinity, isDate);
  const to = toNumber(range?.to ?? Infinity, isDate);
  const max = toNumber(range?.max ?? Infinity, isDate);
  const bound = (edge: number) => (isDate ? isoInstant(edge) : edge);
  return {
    bars: buckets.map((bucket) => ({
      tick: tickLabel(bucket, interval),
      label: bucketLabel(bucket, interval),
      count: bucket.doc_count,
      byNode: bucket.byNode,
      isFaded: bucket.to <= from || bucket.from >= to || bucket.from > max,
    })),
    pick(first, last) {
      const [start, end] = [buckets[first]?.from, buckets[last]?.to];
      if (start === undefined || end === undefined) return;
      const next = start === from && end === to ? null : { from: bound(start), to: bound(end) };
      address.go({ filters: setRange(filters.value, name, next) });
    },
  };
}

export function valuesPlot(portal: Portal, { name }: FieldInfo): Plot {
  const { counts, filters, address } = portal;
  const { buckets = [] } = portal.partOf(counts.value, name).aggregation ?? {};
  const ticked = selectedKeys(filters.value, name);
  return {
    bars: buckets.map(({ key, doc_count, byNode }) => ({
      tick: isSentinel(key) ? `(${valueLabel(key)})` : valueLabel(key),
      label: valueLabel(key),
      count: doc_count,
      byNode,
      isFaded: ticked.length > 0 && !ticked.includes(key),
    })),
    pick(first, last) {
      const bucket = buckets[first];
      if (!bucket || first !== last) return;
      address.go({ filters: toggleBucket(filters.value, name, bucket.key) });
    },
  };
}

function seriesOf(portal: Portal, { bars }: Plot): ChartModel['series'] {
  const { federation, colourOf, isStacked } = portal;
  if (!isStacked) {
    return [{ name: 'All nodes', colour: colourOf(), counts: bars.map(({ count }) => count) }];
  }
  return federation.nodes.map(({ nodeId, name }) => ({
    name,
    colour: colourOf(nodeId),
    counts: bars.map(({ byNode = {} }) => (Object.hasOwn(byNode, nodeId) && byNode[nodeId]) || 0),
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
  const { certainty } = portal.partOf(counts.value, field.name);
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<ReturnType<typeof createChart>>(undefined);
  const pick = useRef(plot.pick);
  pick.current = plot.pick;

  useEffect(() => {
    if (canvas.current) chart.current = createChart(canvas.current, (...at) => pick.current(...at));
    return chart.current?.destroy;
  }, []);
  const model = { bars: plot.bars, series: seriesOf(portal, plot), certainty, horizontal, small };
  const isBlank = certainty === 'unknown';
  const nothing = certainty === 'exact' ? 'Nothing to plot.' : noneFromSome;
  // The last picture stays, greyed by CSS, through the moment that a count usually takes.
  useEffect(() => {
    const timer = setTimeout(() => chart.current?.show(model), isBlank ? 200 : 0);
    return () => clearTimeout(timer);
  }, [JSON.stringify(model), isDark.value]);

  return (
    <div class={small ? 'plot small' : 'plot'} data-certainty={certainty}>
      <canvas ref={canvas} role="img" aria-label={`Chart of ${catalogue.labelOf(field.name)}`} />
      {plot.bars.length === 0 && (
        <p class="empty">{counts.value.loading ? 'Counting…' : nothing}</p>
      )}
    </div>
  );
}

export function Histogram({ field, small }: Pick<PlotProps, 'field' | 'small'>) {
  return <PlotView field={field} plot={histogramPlot(usePortal(), field)} small={small} />;
}
