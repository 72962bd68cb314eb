// An aggregation as groups and measures, which both the tables and the CSV are written from.
import { MISSING, NOT_AVAILABLE } from 'crosstally';
import type {
  Aggregation,
  AggregationOptions,
  Bucket,
  FieldInfo,
  Percentile,
  QueryRequest,
  Stats,
} from 'crosstally';
import { own } from '../json-input.js';
import { dateText, quoted } from '../output/words.js';
import { countIn, countOf, type Count, type Measure } from './figures.js';

export interface Group {
  label: string;
  /** It stands for records without a value, rather than for a value. */
  isSentinel: boolean;
  count: Count;
  bucket?: Bucket;
  /** Its place among the groups of other rows, if the field has an order. */
  rank?: number;
  inner: Breakdown[];
}

export interface Breakdown {
  field: string;
  aggregation: Aggregation;
  /** One list for each of values, histogram and ranges. */
  groupings: Group[][];
  measures: Measure[];
  /** What a group that is not listed may hold. */
  unlisted: { values: Count; sentinels: Count };
}

const sentinelLabels = new Map([
  [MISSING, '(no value)'],
  [NOT_AVAILABLE, '(on nodes without this field)'],
]);

/** Quotes a value that could not be seen, or would be taken for one of those labels. */
const valueLabel = (key: string) =>
  key.trim() !== key || ['', ...sentinelLabels.values()].includes(key) ? quoted(key) : key;

function spanLabel(from: string | undefined, to: string | undefined): string {
  if (from === undefined) return to === undefined ? 'any value' : `under ${to}`;
  return to === undefined ? `${from} or more` : `${from} to under ${to}`;
}

const calendarLengths = { year: 4, month: 7, day: 10 };

function labelledBuckets(aggregation: Aggregation, options: AggregationOptions, isDate: boolean) {
  const { buckets, histogram, ranges } = aggregation;
  const bound = (value: number | string | undefined) =>
    isDate && typeof value === 'number' ? dateText(value) : value?.toString();
  const named = new Set(options.ranges?.map(({ key }) => key));
  return [
    buckets?.map((bucket) => ({ bucket, label: valueLabel(bucket.key) })),
    histogram?.buckets.map((bucket) => ({
      bucket,
      label:
        typeof histogram.interval === 'string'
          ? dateText(bucket.from).slice(0, calendarLengths[histogram.interval])
          : spanLabel(bound(bucket.from), bound(bucket.to)),
    })),
    ranges?.buckets.map((bucket) => ({
      bucket,
      label: named.has(bucket.key) ? bucket.key : spanLabel(bound(bucket.from), bound(bucket.to)),
    })),
  ].filter((list) => list !== undefined);
}

/** The records that a number or date leaves out, which its aggregation counts beside its buckets. */
function groupsBeside(aggregation: Aggregation): Group[] {
  const counts = [
    [MISSING, aggregation.missing],
    [NOT_AVAILABLE, aggregation.notAvailable],
  ] as const;
  return counts.flatMap(([key, count]) => {
    if (!count) return [];
    const label = sentinelLabels.get(key) ?? key;
    return { label, isSentinel: true, count: countIn(aggregation, count), inner: [] };
  });
}

function measuresOf(aggregation: Aggregation, isDate: boolean): Measure[] {
  const { exact, cardinality } = aggregation;
  const statistic = (name: string, value: number | null) => ({ name, value, exact, isDate });
  const ofStats = ({ count, min, avg, max, sum }: Stats) => [
    { name: 'values', count: countIn(aggregation, count) },
    statistic('min', min),
    statistic('mean', avg),
    statistic('max', max),
    ...(isDate ? [] : [statistic('sum', count === 0 && !exact ? null : sum)]),
  ];
  const ofPercentile = ({ percent, value, atLeast, atMost }: Percentile): Measure => ({
    ...statistic(percent === 50 ? 'median' : `p${percent}`, value),
    exact: atMost === undefined && (value !== null || exact),
    bounds: atLeast != null && atMost != null ? [atLeast, atMost] : undefined,
  });
  const ofPart = ({ stats, percentiles = [] }: Pick<Aggregation, 'stats' | 'percentiles'>) => [
    ...(stats ? ofStats(stats) : []),
    ...percentiles.map(ofPercentile),
  ];
  return [
    ...(cardinality === undefined
      ? []
      : [{ name: 'distinct', count: countIn(aggregation, cardinality) }]),
    ...ofPart(aggregation),
    ...Object.entries(aggregation.byNode ?? {}).flatMap(([nodeId, part]) =>
      ofPart(part).map((measure) => ({ ...measure, nodeId })),
    ),
  ];
}

function rankOf(bucket: Bucket & { from?: unknown }, ordered: string[] | undefined) {
  if (typeof bucket.from === 'number') return bucket.from;
  if (!ordered) return undefined;
  return ordered.includes(bucket.key) ? ordered.indexOf(bucket.key) : ordered.length;
}

export function breakdownsOf(
  aggregations: Record<string, Aggregation>,
  asked: QueryRequest['aggregations'],
  fields: FieldInfo[],
): Breakdown[] {
  return Object.entries(aggregations).map(([field, aggregation]) => {
    const options = (Array.isArray(asked) ? undefined : own(asked, field)) ?? {};
    const source = options.field ?? field;
    const info = fields.find(({ name }) => [source, source.replaceAll('__', '.')].includes(name));
    const isDate = info?.type === 'date';
    function groupOf(bucket: Bucket, label = bucket.key): Group {
      const sentinel = sentinelLabels.get(bucket.key);
      return {
        label: sentinel ?? label,
        isSentinel: sentinel !== undefined,
        count: countOf(bucket.doc_count, bucket.atMost),
        bucket,
        rank: rankOf(bucket, options.order === 'key' ? undefined : info?.values),
        inner: breakdownsOf(bucket.aggregations ?? {}, options.aggregations, fields),
      };
    }
    const groupings = labelledBuckets(aggregation, options, isDate).map((list) =>
      list.map(({ bucket, label }) => groupOf(bucket, label)),
    );
    const listed = new Set(groupings.flat().flatMap((g) => (g.isSentinel ? g.label : [])));
    const sentinels = aggregation.sentinels?.map((bucket) => groupOf(bucket));
    const beside = (sentinels ?? groupsBeside(aggregation)).filter(
      ({ label }) => !listed.has(label),
    );
    const values = groupings.flat().filter(({ isSentinel }) => !isSentinel);
    const none = countIn(aggregation, 0);
    const mayBeCut = options.top !== undefined && values.length >= options.top;
    return {
      field,
      aggregation,
      groupings: [...groupings.slice(0, -1), [...(groupings.at(-1) ?? []), ...beside]],
      measures: measuresOf(aggregation, isDate),
      unlisted: { values: mayBeCut ? countOf(0, null) : none, sentinels: none },
    };
  });
}
