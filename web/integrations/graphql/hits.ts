// Arranger's `hits { edges }`, from `search`.
import { CrosstallyError } from '../../client/errors.js';
import { nestFields } from '../nest-fields.js';
import type { Hit, SearchRequest, SearchResult } from '../../types/search.js';
import type { Field } from './catalogue.js';
import type { Selection } from './selection.js';
import { readSort, sortTypes, sortValues, type Sort } from './sort.js';

export interface HitsArguments {
  first?: number | null;
  offset?: number | null;
  searchAfter?: unknown;
  sort?: (Sort | null)[] | null;
}

export const hitsArguments = `filters: JSON, first: Int, offset: Int, score: String
  searchAfter: JSON, sort: [Sort], trackTotalHits: Boolean`;

const defaultPage = 10;

/** Values are JSON, since discovery does not tell which fields hold lists. */
export function hitsTypes(fields: Field[], type: string): string {
  const types: string[] = [];
  const declare = (tree: object): string => {
    const members = Object.entries(tree).map(
      ([name, value]: [string, string | object]) =>
        `${name}: ${typeof value === 'string' ? value : declare(value)}`,
    );
    const name = tree === record ? `${type}Node` : `${type}Object${types.length}`;
    types.push(`type ${name} { ${members.join(', ')} }`);
    return name;
  };
  const values = fields.flatMap(({ recordPath }) =>
    recordPath ? [[recordPath, 'JSON'] as const] : [],
  );
  const record = { nodeId: 'String!', score: 'Float', ...nestFields(values), id: 'ID!' };
  declare(record);
  return `${sortTypes} ${types.join('\n')}
    type ${type}Connection { edges: [${type}Edge!]!, total: Float! }
    type ${type}Edge { node: ${type}Node!, searchAfter: JSON }`;
}

/**
 * A record's place, which ends its `searchAfter`: the first cursor of its page and the records up
 * to it, then the last cursor and the records after it. `search` cannot seek by sort values.
 */
type Place = [start: string, before: number, end: string, after: number];

function placeIn(searchAfter: unknown): Place | undefined {
  if (searchAfter === undefined || searchAfter === null) return undefined;
  const place: unknown = Array.isArray(searchAfter) ? searchAfter.at(-1) : undefined;
  if (
    Array.isArray(place) &&
    place.map((part) => typeof part).join() === 'string,number,string,number'
  ) {
    return place as Place;
  }
  throw new CrosstallyError(
    'invalid_request',
    "searchAfter must be an edge's searchAfter, whole and unchanged.",
  );
}

export async function hitsOf(
  given: HitsArguments,
  selection: Selection,
  fields: Field[],
  search: (request: SearchRequest) => Promise<SearchResult>,
): Promise<object> {
  const { orderBy, reversed } = readSort(given.sort?.filter((key) => key !== null) ?? []);
  const paths = new Set(selection.under('node').leaves());
  const shown = fields.filter(({ recordPath }) => recordPath && paths.has(recordPath));
  const sorted = fields.filter(({ name }) => orderBy.some(({ field }) => field === name));
  const wanted = selection.has('searchAfter') ? new Set([...shown, ...sorted]) : shown;

  const first = given.first ?? defaultPage;
  const offset = given.offset ?? 0;
  if (first < 0 || offset < 0)
    throw new CrosstallyError('invalid_request', 'first and offset must not be negative.');
  const [start, before = 0, end, after = 0] = placeIn(given.searchAfter) ?? [];
  // A page's last record has a cursor of its own. Counting to it would slip if a node came or went.
  const [near, far, toSkip, toEdge] = reversed
    ? [end, start, after, before]
    : [start, end, before, after];
  const [cursor, skipped] = toEdge === 0 ? [far, offset] : [near, toSkip + offset];
  const { total, hits, pageInfo } = await search({
    orderBy,
    fields: [...wanted].map(({ name }) => name),
    ...(reversed
      ? { before: cursor, last: skipped + first }
      : { after: cursor, offset: skipped, first }),
  });

  const recordOf = ({ nodeId, score, id, fields: stored }: Hit) => {
    const values = new Map(Object.entries(stored));
    const nested = nestFields(
      shown.map(({ name, recordPath = name }) => [recordPath, values.get(name) ?? null]),
    );
    return { nodeId, score, ...nested, id };
  };
  const edges = hits.map((hit, i) => ({
    node: recordOf(hit),
    searchAfter: () => [
      ...sortValues(hit, orderBy, sorted),
      [pageInfo.startCursor, i, pageInfo.endCursor, hits.length - 1 - i],
    ],
  }));
  return { total, edges: reversed ? edges.reverse().slice(skipped) : edges };
}
