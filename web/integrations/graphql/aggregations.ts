// Aggregations in Arranger's shapes.
import type { Aggregation, AggregationOptions, Bucket } from '../../types/counts.js';
import type { Batch } from './batch.js';
import { booleanBucket, rangesOf, type RangeArgument } from './buckets.js';
import { isNumeric, type Field } from './catalogue.js';
import { atMostOf } from './execution.js';
import { termFilter, type TermFilterArguments } from './term-filter.js';
import { topHits, type TopHitsArguments } from './top-hits.js';

// Counts are Floats, since an Int ends at 2^31. A failure below a non-null field nulls the whole
// `aggregations`, which is what Arranger's clients expect.
export const aggregationTypes = `
  type Bucket {
    "The results of the list's aggregations argument, as query gives them."
    aggregations: JSON
    "The most that the count can be: doc_count if that is exact, and null if there is no bound."
    atMost: Float
    doc_count: Float!, key: String!, key_as_string: String
    "As { doc_count }, the records of a value's bucket that also meet the filter."
    filter_by_term(filter: JSON): JSON
    "One record of a value's bucket, from a node that gives records. As in Arranger, size changes nothing."
    top_hits(_source: [String], size: Int): JSON
  }
  type Stats { avg: Float, count: Float!, max: Float, min: Float, sum: Float! }
  "atLeast and atMost equal the value if that is exact, and are null if there is no bound."
  type Percentile { atLeast: Float, atMost: Float, percent: Float!, value: Float }
  input RangesArg { from: Float, key: String, to: Float }
  type Aggregations {
    bucket_count: Int
    buckets(max: Int, aggregations: JSON): [Bucket!]!
    cardinality(precision_threshold: Int): Int
  }
  type NumericAggregations {
    "Arranger's charts ask for these two until they have learnt that the field is numeric."
    bucket_count: Int
    buckets(max: Int, aggregations: JSON): [Bucket!]!
    histogram(interval: Float, aggregations: JSON): Aggregations!
    percentiles(percents: [Float!]!): [Percentile!]!
    range(ranges: [RangesArg!]!, aggregations: JSON): Aggregations!
    stats: Stats!
    "Records without a value."
    missing: Float!
    "Records on nodes that cannot count the field."
    not_available: Float!
  }`;

export const aggregationFields = (fields: Field[]): string =>
  fields
    .map((field) => `${field.graphqlName}: ${isNumeric(field) ? 'Numeric' : ''}Aggregations!`)
    .join('\n');

const defaultInterval = 1000;

const bounded = (bucket: Bucket): Bucket => ({
  ...bucket,
  atMost: atMostOf(bucket.doc_count, bucket),
});

const listOf = (list?: { buckets: Bucket[] }) => list && { buckets: list.buckets.map(bounded) };

/** The arguments of a list of buckets. The engine checks the inner aggregations. */
type ListArguments<Own> = Own & { aggregations?: AggregationOptions['aggregations'] | null };

function termsOf(field: Field, fields: Field[], batch: Batch): object {
  const { name, type } = field;
  // A number's values are listed only when an option says so.
  const list = (top?: number, aggregations?: AggregationOptions['aggregations']) =>
    batch.ask(name, {
      top,
      aggregations,
      ...(isNumeric(field) && top === undefined && { cardinality: true }),
    });
  let listed: Promise<Aggregation | undefined> | undefined;
  return {
    async buckets({ max, aggregations }: ListArguments<{ max?: number | null }>) {
      const asked = list(max ?? undefined, aggregations ?? undefined);
      listed ??= asked;
      const countWithin = termFilter(field, fields, batch, !!aggregations);
      const found = (await asked)?.buckets;
      const keys = found?.map(({ key }) => key) ?? [];
      const recordIn = topHits(field, fields, keys, batch.hitFinder(name, !!aggregations));
      const buckets = found?.map((bucket) => ({
        ...bounded(bucket),
        ...(!isNumeric(field) && {
          filter_by_term: (given: TermFilterArguments) => countWithin(bucket.key, given),
          top_hits: (given: TopHitsArguments) => recordIn(bucket.key, given),
        }),
      }));
      return type === 'boolean' ? buckets?.map(booleanBucket) : buckets;
    },
    // As in Arranger, it counts the buckets that are listed beside it.
    bucket_count: async () => (await batch.last(() => listed ?? list()))?.bucket_count,
    cardinality: async () => (await batch.ask(name, { cardinality: true }))?.cardinality,
  };
}

function numbersOf({ name }: Field, batch: Batch): object {
  const measured = () => batch.ask(name, { stats: true });
  return {
    stats: async () => (await measured())?.stats,
    missing: async () => (await measured())?.missing,
    not_available: async () => (await measured())?.notAvailable,
    async percentiles({ percents }: { percents: number[] }) {
      const found = (await batch.ask(name, { percentiles: percents }))?.percentiles;
      return found?.map((each) => ({ atLeast: each.value, atMost: each.value, ...each }));
    },
    async histogram({ interval, aggregations }: ListArguments<{ interval?: number | null }>) {
      const histogram = {
        interval: interval === 0 ? defaultInterval : (interval ?? defaultInterval),
      };
      return listOf(
        (await batch.ask(name, { histogram, aggregations: aggregations ?? undefined }))?.histogram,
      );
    },
    range: async ({ ranges, aggregations }: ListArguments<{ ranges: RangeArgument[] }>) =>
      listOf(
        (
          await batch.ask(name, {
            ranges: rangesOf(ranges),
            aggregations: aggregations ?? undefined,
          })
        )?.ranges,
      ),
  };
}

export const aggregationsOf = (fields: Field[], batch: Batch): object =>
  Object.fromEntries(
    fields.map((field) => [
      field.graphqlName,
      () => ({
        ...termsOf(field, fields, batch),
        ...(isNumeric(field) && numbersOf(field, batch)),
      }),
    ]),
  );
