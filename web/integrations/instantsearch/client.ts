// A search client for InstantSearch.
import { CrosstallyError, messageOf } from '../../client/errors.js';
import type { Federation } from '../../client/federation.js';
import type { OrderBy, SearchResult } from '../../types/search.js';
import { statusOf, type NetworkStatus } from '../shortfall.js';
import { mayBeRatings, searchListingNumbers, unlistedNumbers } from './numbers.js';
import { aggregationsOf, pageOf, scopeOf, type SearchParameters } from './request.js';
import { facetResponseOf, responseOf } from './response.js';

export interface SearchClientOptions {
  /** By index name, as the `sortBy` widget chooses. Any other name goes by relevance. */
  sorts?: Record<string, OrderBy[]>;
  /** Adds the value `__missing__` to facets. False by default, as in Algolia. */
  includeMissing?: boolean;
  /** The numbers that only feed sliders, so that a missing list of their values needs no warning. */
  sliders?: readonly string[];
  /** Told after each search. The widgets show no failures, so you must. */
  onStatus?: (status: NetworkStatus) => void;
  /**
   * Whether counts that miss a node are given, marked as not exhaustive. By default they are,
   * except to InstantSearch when there is no `onStatus`.
   */
  allowPartial?: boolean;
}

interface Request {
  indexName: string;
  params?: object;
}

/** Loosely typed, so that the client fits whichever Algolia types a project has. */
/* eslint-disable @typescript-eslint/no-explicit-any */
export interface SearchClient {
  search: (requests: readonly Request[]) => Promise<{ results: any[] }>;
  searchForFacetValues: (requests: any) => Promise<any>;
  /** InstantSearch and Algolia's other libraries call this when they take the client on. */
  addAlgoliaAgent: (agent: string) => void;
}
/* eslint-enable @typescript-eslint/no-explicit-any */

const defaultFacetHits = 10;

const without = (result: SearchResult, facets: string[]): SearchResult => ({
  ...result,
  aggregations: Object.fromEntries(
    Object.entries(result.aggregations).filter(([name]) => !facets.includes(name)),
  ),
});

export function createSearchClient(
  federation: Federation,
  {
    sorts = {},
    includeMissing = false,
    sliders = [],
    onStatus,
    allowPartial,
  }: SearchClientOptions = {},
): SearchClient {
  const orders = new Map(Object.entries(sorts));
  let started = 0;
  let reported = 0;
  let feedsWidgets = false;
  const explained = new Set(sliders);

  /** Widgets ignore the `exhaustive` flags, so to them a partial count is a wrong one. */
  function refuseIfUnseen({ complete, warnings }: NetworkStatus): void {
    const allowsPartial = allowPartial ?? (!feedsWidgets || !!onStatus);
    if (complete || allowsPartial) return;
    const advice = allowPartial === false ? [] : ['Pass onStatus to get partial counts.'];
    throw new CrosstallyError('incomplete', [...warnings, ...advice].join(' '));
  }

  function explainOnce(field: string): void {
    if (explained.has(field)) return;
    explained.add(field);
    console.warn(
      `Crosstally: a node cannot list the values of "${field}", so a ratingMenu or list on it counts too few. If it only feeds a slider, name it in the option sliders.`,
    );
  }

  /** Waiting for every node's fields delays a first search, so one that names none does not. */
  async function fieldsFor({ facets, facetFilters, attributesToRetrieve }: SearchParameters) {
    const namesFields = [facets, facetFilters, attributesToRetrieve].some((names) => names?.length);
    return namesFields ? federation.fields() : [];
  }

  async function search(indexName: string, parameters: SearchParameters): Promise<SearchResult> {
    const fields = await fieldsFor(parameters);
    return searchListingNumbers(federation, {
      ...scopeOf(parameters, fields),
      ...pageOf(parameters, fields),
      orderBy: orders.get(indexName),
      aggregations: aggregationsOf(parameters, fields),
      include_missing: includeMissing,
    });
  }

  async function searchFacet(parameters: SearchParameters): Promise<object> {
    const { facetName = '', facetQuery, maxFacetHits = defaultFacetHits } = parameters;
    const result = await federation.search({
      ...scopeOf(parameters, await fieldsFor(parameters)),
      first: 0,
      aggregations: {
        [facetName]: { top: maxFacetHits, contains: facetQuery === '' ? undefined : facetQuery },
      },
      include_missing: includeMissing,
    });
    // Only a failure is reported. A success must not clear a warning about the page's results.
    const status = statusOf([result]);
    if (!status.complete) onStatus?.(status);
    refuseIfUnseen(status);
    return facetResponseOf(result, parameters);
  }

  return {
    async search(requests) {
      const turn = ++started;
      // InstantSearch drops a reply that a later one has overtaken, and its status must go too.
      const report = (status: NetworkStatus) => {
        if (turn < reported) return;
        reported = turn;
        onStatus?.(status);
      };
      const answers = await Promise.all(
        requests.map(async ({ indexName, params = {} }) => {
          const result = await search(indexName, params);
          const unlisted = unlistedNumbers(result);
          unlisted.forEach(explainOnce);
          const doubted = unlisted.filter((field) => !sliders.includes(field));
          const ratings = await mayBeRatings(federation, result, params, doubted);
          return {
            // A slider sends the same request as a rating menu, and must not fail for want of a list.
            needed: without(result, unlisted),
            shown: without(
              result,
              unlisted.filter((field) => !ratings.includes(field)),
            ),
            response: responseOf(result, indexName, params),
          };
        }),
      ).catch((error: unknown) => {
        report(statusOf([], [messageOf(error)]));
        throw error;
      });
      const crosstally = statusOf(answers.map(({ shown }) => shown));
      report(crosstally);
      refuseIfUnseen(statusOf(answers.map(({ needed }) => needed)));
      return { results: answers.map(({ response }) => ({ ...response, crosstally })) };
    },

    searchForFacetValues: (requests: readonly Request[]) =>
      Promise.all(requests.map(({ params = {} }) => searchFacet(params))),

    addAlgoliaAgent() {
      feedsWidgets = true;
    },
  };
}
