// Numeric facets on nodes that can measure numbers but not list them, as Arranger's cannot.
import type { Federation } from '../../client/federation.js';
import type { Aggregation, AggregationOptions, QueryResult } from '../../types/counts.js';
import type { SearchRequest, SearchResult } from '../../types/search.js';

// A rating has a few values. A wider spread is taken to feed a slider.
const widestScale = 20;
const mostStars = 10;
// Doubles hold quarters exactly, and their sums too.
const step = 0.25;

const isUnlisted = ({ stats, causes }: Aggregation): boolean =>
  !!stats && !!causes?.every(({ code }) => code === 'unlisted_numbers');

function mayBeScale(aggregation: Aggregation): boolean {
  const { min = null, max = null } = aggregation.stats ?? {};
  if (!isUnlisted(aggregation) || min === null || max === null) return false;
  return min % step === 0 && max % step === 0 && max - min <= widestScale;
}

/**
 * The values, from a histogram of width `step`. If its bars' lower edges add up to the field's sum, and
 * its counts to the number of values, then every value lies on an edge and each bar is one value.
 */
function listFrom(measured: Aggregation, top: number | undefined): Aggregation | undefined {
  const { exact, stats, histogram } = measured;
  const bars = histogram?.buckets.filter(({ doc_count }) => doc_count > 0) ?? [];
  const count = bars.reduce((total, bar) => total + bar.doc_count, 0);
  const sum = bars.reduce((total, bar) => total + bar.from * bar.doc_count, 0);
  if (!exact || stats?.count !== count || stats.sum !== sum) return undefined;
  return { ...measured, buckets: bars.sort((a, b) => b.doc_count - a.doc_count).slice(0, top) };
}

/** Searches, and if a facet of a few round numbers came without values, searches again for them. */
export async function searchListingNumbers(
  federation: Federation,
  request: Omit<SearchRequest, 'aggregations'> & {
    aggregations: Record<string, AggregationOptions>;
  },
): Promise<SearchResult> {
  const result = await federation.search(request);
  const scales = Object.entries(result.aggregations).filter(([, each]) => mayBeScale(each));
  if (scales.length === 0) return result;

  const barsOf = (field: string) => `${field} (by step)`;
  const aggregations = { ...request.aggregations };
  for (const [field] of scales) {
    aggregations[barsOf(field)] = { field, stats: true, histogram: { interval: step } };
  }
  const again = await federation.search({ ...request, aggregations });
  const listed = Object.entries(again.aggregations).flatMap(([name, aggregation]) => {
    if (!Object.hasOwn(request.aggregations, name)) return [];
    const bars = again.aggregations[barsOf(name)];
    return [[name, (bars && listFrom(bars, aggregations[name]?.top)) ?? aggregation] as const];
  });
  return { ...again, aggregations: Object.fromEntries(listed) };
}

/** The numeric facets that have their stats, but not all their values. */
export const unlistedNumbers = ({ aggregations }: SearchResult): string[] =>
  Object.entries(aggregations).flatMap(([name, each]) => (isUnlisted(each) ? name : []));

/** Those of the fields whose highest value is from 1 to `mostStars`. */
export async function mayBeRatings(
  federation: Federation,
  result: SearchResult,
  { nodesFilter }: Pick<SearchRequest, 'nodesFilter'>,
  fields: string[],
): Promise<string[]> {
  const highestOf = (field: string, { aggregations }: QueryResult) =>
    aggregations[field]?.stats?.max ?? 0;
  const low = fields.filter(
    (field) => highestOf(field, result) >= 1 && highestOf(field, result) <= mostStars,
  );
  if (low.length === 0) return low;
  // Without the filter, or narrowing a slider would make a rating of it.
  const aggregations = Object.fromEntries(low.map((field) => [field, { stats: true }]));
  const all = await federation.query({ nodesFilter, aggregations });
  return low.filter((field) => highestOf(field, all) <= mostStars);
}
