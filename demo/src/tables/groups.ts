// The groups into which a field divides a table: its values, or the buckets of its histogram.
import { MISSING, NOT_AVAILABLE, setRange, toggleBucket } from 'crosstally';
import type { Aggregation, AggregationOptions, Bucket, FieldInfo, Sqon } from 'crosstally';
import { mostValues } from '../state/aggregations.js';
import { isNumeric } from '../state/catalogue.js';
import { bucketCount, bucketIn, type Count } from '../words/figures.js';
import { arrange, mostOrdered } from '../words/order.js';
import { bucketLabel, isoInstant } from '../words/ranges.js';
import { isSentinel, valueLabel } from '../words/text.js';

export const mostGroups = 20;

export interface Group {
  key: string;
  label: string;
  bucket: Bucket;
  filters: Sqon | null;
}

/** Each bucket gets these inner aggregations. */
export const outerOptions = (
  field: FieldInfo,
  aggregations: Record<string, AggregationOptions>,
): AggregationOptions => ({
  field: field.name,
  ...(isNumeric(field) ? { histogram: true } : { top: mostOrdered + 1 }),
  aggregations,
});

/** `stats` and `cardinality` make it a summary, which heeds the clauses on its own field too. */
export const innerOptions = (field: FieldInfo): AggregationOptions => ({
  field: field.name,
  ...(isNumeric(field) ? { histogram: true, stats: true } : { top: mostValues, cardinality: true }),
});

export const valueGroup = (field: string, bucket: Bucket): Group => ({
  key: bucket.key,
  label: valueLabel(bucket.key),
  bucket,
  filters: toggleBucket(null, field, bucket.key),
});

function sentinelsOf(aggregation: Aggregation): Bucket[] {
  const { sentinels, missing = 0, notAvailable = 0 } = aggregation;
  const plain = [
    bucketIn(aggregation, MISSING, missing),
    bucketIn(aggregation, NOT_AVAILABLE, notAvailable),
  ];
  return sentinels ?? plain.filter(({ doc_count }) => doc_count > 0);
}

export function groupsOf(field: FieldInfo, aggregation: Aggregation | undefined) {
  const { name, type } = field;
  if (!aggregation || !isNumeric(field)) {
    const { buckets, isCut } = arrange(field, aggregation?.buckets ?? [], mostGroups);
    return { groups: buckets.map((bucket) => valueGroup(name, bucket)), isCut };
  }
  const { buckets = [], interval = 1 } = aggregation.histogram ?? {};
  const edge = (value: number) => (type === 'date' ? isoInstant(value) : value);
  const ranges = buckets
    .filter(({ doc_count, atMost }) => doc_count > 0 || atMost !== undefined)
    .map((bucket): Group => ({
      key: bucket.key,
      label: bucketLabel(bucket, interval),
      bucket,
      filters: setRange(null, name, { from: edge(bucket.from), to: edge(bucket.to) }),
    }));
  const unplotted = sentinelsOf(aggregation).map((bucket) => valueGroup(name, bucket));
  return { groups: [...ranges, ...unplotted], isCut: false };
}

/** A group's count in an aggregation. One that is not listed is 0 only if the list is sure and whole. */
export function countIn(aggregation: Aggregation | undefined, key: string): Count | undefined {
  if (!aggregation) return undefined;
  const { buckets = [], histogram, exact, hiddenAtMost, cardinality = 0 } = aggregation;
  const listed = [...(histogram?.buckets ?? buckets), ...sentinelsOf(aggregation)];
  const bucket = listed.find((each) => each.key === key);
  if (bucket) return bucketCount(bucket);
  if (hiddenAtMost !== undefined) return { least: 0, atMost: hiddenAtMost };
  return exact && (isSentinel(key) || cardinality <= mostValues) ? { least: 0 } : undefined;
}

export const cutNote = (label: string): string =>
  `Only the ${mostGroups} commonest values of ${label} are shown. Totals include the rest.`;
