// Numeric facets on nodes that can measure numbers but not list them, as Arranger's cannot.
import type { Federation } from '../../client/federation.js';
import type { Aggregation, AggregationOptions } from '../../types/counts.js';
import type { SearchRequest, SearchResult } from '../../types/search.js';

// A rating has a few whole values. A wider spread is taken to feed a slider.
const widestScale = 20;

const isUnlisted = ({ stats, causes }: Aggregation): boolean =>
  !!stats && !!causes?.every(({ code }) => code === 'unlisted_numbers');

function mayBeScale(aggregation: Aggregation): boolean {
  const { min = null, max = null } = aggregation.stats ?? {};
  if (!isUnlisted(aggregation) || min === null || max === null) return false;
  return Number.isInteger(min) && Number.isInteger(max) && max - min <= widestScale;
}

/**
 * The values, from a histogram of width 1. If its bars' lower edges add up to the field's sum, and
 * its counts to the number of values, then every value is a whole number and each bar is one value.
 */
function listFrom(measured: Aggregation, top: number | undefined): Aggregation | undefined {
  const { exact, stats, histogram } = measured;
  const bars = histogram?.buckets.filter(({ doc_count }) => doc_count > 0) ?? [];
  const count = bars.reduce((total, bar) => total + bar.doc_count, 0);
  const sum = bars.reduce((total, bar) => total + bar.from * bar.doc_count, 0);
  if (!exact || stats?.count !== count || stats.sum !== sum) return undefined;
  return { ...measured, buckets: bars.sort((a, b) => b.doc_count - a.doc_count).slice(0, top) };
}

/** Searches, and if a facet of a few whole numbers came without values, searches again for them. */
export async function searchListingNumbers(
  federation: Federation,
  request: Omit<SearchRequest, 'aggregations'> & {
    aggregations: Record<string, AggregationOptions>;
  },
): Promise<SearchResult> {
  const result = await federation.search(request);
  const scales = Object.entries(result.aggregations).filter(([, each]) => mayBeScale(each));
  if (scales.length === 0) return result;

  const barsOf = (field: string) => `${field} (by whole number)`;
  const aggregations = { ...request.aggregations };
  for (const [field] of scales) {
    aggregations[barsOf(field)] = { field, stats: true, histogram: { interval: 1 } };
  }
  const again = await federation.search({ ...request, aggregations });
  const listed = Object.entries(again.aggregations).flatMap(([name, aggregation]) => {
    if (!Object.hasOwn(request.aggregations, name)) return [];
    const bars = again.aggregations[barsOf(name)];
    return [[name, (bars && listFrom(bars, aggregations[name]?.top)) ?? aggregation] as const];
  });
  return { ...again, aggregations: Object.fromEntries(listed) };
}

/** A slider needs only a number's stats, so a missing list of its values gets no warning. */
export function withoutUnlistedNumbers(result: SearchResult): SearchResult {
  const others = Object.entries(result.aggregations).filter(([, each]) => !isUnlisted(each));
  return { ...result, aggregations: Object.fromEntries(others) };
}
