// Algolia's search parameters, as a request to `search`.
import type { AggregationOptions, FieldInfo } from '../../types/counts.js';
import { CrosstallyError } from '../../client/errors.js';
import { dotted, fieldNamed } from '../../filters/field-names.js';
import type { SearchRequest } from '../../types/search.js';
import { sqonOf, type FilterParameters } from './filters.js';

export interface SearchParameters extends FilterParameters {
  query?: string;
  queryType?: string;
  page?: number;
  hitsPerPage?: number;
  offset?: number;
  length?: number;
  facets?: string | readonly string[];
  maxValuesPerFacet?: number;
  facetName?: string;
  facetQuery?: string;
  maxFacetHits?: number;
  attributesToRetrieve?: readonly string[];
  attributesToSnippet?: readonly string[];
  highlightPreTag?: string;
  highlightPostTag?: string;
  /** An addition: the ids of the nodes to ask. */
  nodesFilter?: string[];
}

export const defaultHitsPerPage = 20;
const defaultFacetValues = 100;

// Each of these changes which records count, so to ignore one would be to miscount.
const unsupported = [
  'aroundLatLng',
  'aroundLatLngViaIP',
  'distinct',
  'insideBoundingBox',
  'insidePolygon',
  'optionalWords',
  'restrictSearchableAttributes',
  'similarQuery',
  'tagFilters',
];

/** The last word is still being typed, unless it stands in a phrase. */
function textOf({ query = '', queryType }: SearchParameters): string {
  const isInPhrase = query.split('"').length % 2 === 0;
  const isOpen = queryType !== 'prefixNone' && !isInPhrase && /[\p{L}\p{N}]$/u.test(query);
  return isOpen ? `${query}*` : query;
}

/** Which records are meant. */
export function scopeOf(parameters: SearchParameters, fields: FieldInfo[]): SearchRequest {
  for (const name of unsupported) {
    if (![Reflect.get(parameters, name)].flat().some(Boolean)) continue;
    throw new CrosstallyError('invalid_request', `The search parameter ${name} is not supported.`);
  }
  return {
    text: textOf(parameters),
    filters: sqonOf(
      parameters,
      fields.map(({ name }) => name),
    ),
    nodesFilter: parameters.nodesFilter,
    // InstantSearch sends a further request for each facet that must ignore its own ticks.
    aggregations_filter_themselves: true,
  };
}

/** An attribute is a field, or the parent of several. As in Algolia, an unknown one gives nothing. */
const fieldsUnder = (attribute: string, fields: FieldInfo[]): string[] =>
  fields.flatMap(({ name }) => {
    if (name === attribute || name === dotted(attribute)) return attribute;
    return name.startsWith(`${dotted(attribute)}.`) ? name : [];
  });

export function pageOf(parameters: SearchParameters, fields: FieldInfo[]): SearchRequest {
  const { page = 0, hitsPerPage = defaultHitsPerPage, offset, length } = parameters;
  const { attributesToRetrieve: names = ['*'] } = parameters;
  const retrieved = new Set([...names, 'objectID'].flatMap((name) => fieldsUnder(name, fields)));
  return {
    first: offset === undefined ? hitsPerPage : (length ?? hitsPerPage),
    offset: offset ?? page * hitsPerPage,
    fields: names.includes('*') ? undefined : [...retrieved],
    highlight: true,
    paths: true,
  };
}

/**
 * A number gets both values and stats, since the request does not say which its widget needs. A
 * facet that no node has is left out: a hierarchical menu asks for levels that may not exist.
 */
export function aggregationsOf(
  { facets = [], maxValuesPerFacet: top = defaultFacetValues }: SearchParameters,
  fields: FieldInfo[],
): Record<string, AggregationOptions> {
  const types = new Map(fields.map(({ name, type }) => [name, type]));
  const asked = [facets].flat();
  const names = asked.includes('*')
    ? [...types.keys()].filter((name) => types.get(name) !== 'text')
    : asked.filter((name) => fieldNamed(types, name) !== undefined);
  return Object.fromEntries(
    names.map((name) => {
      const type = fieldNamed(types, name);
      return [name, { top, stats: type === 'number' || type === 'date' }];
    }),
  );
}
