// Arranger's `aggregations`, from counts that are already masked.
import { GraphQLError, type GraphQLResolveInfo } from 'graphql';
import { booleanBucket, rangesOf, type RangeArgument } from '../../integrations/graphql/buckets.js';
import { isNumeric, type Field } from '../../integrations/graphql/catalogue.js';
import type { Ask, Bucket } from './counter.js';
import { mostRanges, type Allowance } from './limits.js';

export const aggregationTypes = `
  type Bucket { doc_count: Int, key: String, key_as_string: String }
  type Stats { avg: Float, count: Int, max: Float, min: Float, sum: Float }
  input RangesArg { from: Float, key: String, to: Float }
  type Aggregations {
    "How many buckets are shown."
    bucket_count: Int
    buckets(max: Int): [Bucket]
    "How many distinct values there are. It is masked as any other count."
    cardinality(precision_threshold: Int): Int
  }
  type NumericAggregations {
    bucket_count: Int
    buckets(max: Int): [Bucket]
    cardinality(precision_threshold: Int): Int
    histogram(interval: Float): Aggregations
    range(ranges: [RangesArg!]!): Aggregations
    stats: Stats
  }`;

export const aggregationFields = (fields: Field[]): string =>
  fields
    .map((field) => `${field.graphqlName}: ${isNumeric(field) ? 'Numeric' : ''}Aggregations`)
    .join('\n');

export interface AggregationArguments {
  include_missing?: boolean | null;
  aggregations_filter_themselves?: boolean | null;
}

const defaultInterval = 1000;

/** `read` gives the buckets, and any that follow them however the list is cut. */
const listOf = (read: () => [Bucket[], Bucket[]?]) => ({
  bucket_count: () => read().reduce((sum, part) => sum + (part?.length ?? 0), 0),
  buckets: ({ max }: { max?: number | null }, allowance: Allowance, info: GraphQLResolveInfo) => {
    const [buckets, last = []] = read();
    return allowance.take([...(max && max > 0 ? buckets.slice(0, max) : buckets), ...last], info);
  },
});

export function aggregationOf(field: Field, ask: Ask, given: AggregationArguments): object {
  const about = { field: field.name, ignoresOwnClauses: !given.aggregations_filter_themselves };
  const { bucket_count, buckets } = listOf(() => {
    const { buckets: values, missing } = ask('values', about);
    const showsMissing = missing > 0 && given.include_missing !== false;
    return [
      field.type === 'boolean' ? values.map(booleanBucket) : values,
      showsMissing ? [{ key: '__missing__', doc_count: missing }] : [],
    ];
  });
  return {
    bucket_count,
    buckets,
    cardinality: () => ask('distinct', about).count,
    stats() {
      const stats = ask('stats', about);
      return { ...stats, avg: stats.count > 0 ? stats.sum / stats.count : null };
    },
    histogram: ({ interval }: { interval?: number | null }) =>
      listOf(() => [ask('histogram', { ...about, interval: interval ?? defaultInterval }).buckets]),
    range(wanted: { ranges: RangeArgument[] }) {
      if (wanted.ranges.length > mostRanges) {
        throw new GraphQLError(`The request passes the limit of ${mostRanges} ranges.`);
      }
      const ranges = rangesOf(wanted.ranges);
      return listOf(() => {
        const { counts } = ask('ranges', { ...about, ranges });
        return [ranges.map(({ key }, i) => ({ key, doc_count: counts[i] ?? 0 }))];
      });
    },
  };
}
