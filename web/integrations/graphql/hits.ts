// Arranger's `hits { edges }`, from `search`.
import { CrosstallyError } from '../../client/errors.js';
import { nestFields } from '../nest-fields.js';
import type { Hit, SearchRequest, SearchResult } from '../../types/search.js';
import type { Field } from './catalogue.js';
import type { Selection } from './selection.js';
import { readSort, sortTypes, type Sort } from './sort.js';

export interface HitsArguments {
  first?: number | null;
  offset?: number | null;
  searchAfter?: unknown;
  sort?: (Sort | null)[] | null;
}

export const hitsArguments = `count: String, filters: JSON, first: Int, offset: Int, score: String
  searchAfter: JSON, sort: [Sort], trackTotalHits: Boolean`;

const defaultPage = 10;

// A `searchAfter` stored under 0.1.0 ends with a list: its page's first cursor, the number of
// records before its own, the page's last cursor, and the number of records after its own.
const storedForm = 'string,number,string,number';

/** Values are JSON, since discovery does not tell which fields hold lists. */
export function recordTypes(fields: Field[], type: string, own: object = {}): string {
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
  const record = { ...own, ...nestFields(values), id: 'ID!' };
  declare(record);
  return types.join('\n');
}

export function hitsTypes(fields: Field[], type: string): string {
  return `${sortTypes} ${recordTypes(fields, type, { nodeId: 'String!', score: 'Float' })}
    type ${type}Connection { edges: [${type}Edge!]!, total: Float! }
    type ${type}Edge { node: ${type}Node!, searchAfter: JSON }`;
}

/** Where to go on from: a cursor, and the records to skip beyond it. */
function resumption(searchAfter: unknown, reversed: boolean): [cursor?: string, skipped?: number] {
  if (searchAfter === undefined || searchAfter === null) return [];
  const last: unknown = Array.isArray(searchAfter) ? searchAfter.at(-1) : undefined;
  if (typeof last === 'string') return [last];
  if (!Array.isArray(last) || last.map((part) => typeof part).join() !== storedForm) {
    throw new CrosstallyError(
      'invalid_request',
      "searchAfter must be an edge's searchAfter, whole and unchanged.",
    );
  }
  const [start, before, end, after] = last as [string, number, string, number];
  if (reversed) return before === 0 ? [start] : [end, after];
  return after === 0 ? [end] : [start, before];
}

export async function hitsOf(
  given: HitsArguments,
  selection: Selection,
  fields: Field[],
  search: (request: SearchRequest) => Promise<SearchResult>,
): Promise<object> {
  const { orderBy, reversed } = readSort(given.sort?.filter((key) => key !== null) ?? [], fields);
  const paths = new Set(selection.under('node').leaves());
  const shown = fields.filter(({ recordPath }) => recordPath && paths.has(recordPath));

  const first = given.first ?? defaultPage;
  const offset = given.offset ?? 0;
  if (first < 0 || offset < 0)
    throw new CrosstallyError('invalid_request', 'first and offset must not be negative.');
  const [cursor, toSkip = 0] = resumption(given.searchAfter, reversed);
  const skipped = toSkip + offset;
  const { total, hits } = await search({
    orderBy,
    fields: shown.map(({ name }) => name),
    cursors: selection.has('searchAfter'),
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
  // Arranger writes a boolean's sort value as 1 or 0, and has no score there unless it sorts by it.
  const sortValuesOf = ({ sort }: Hit) =>
    sort.slice(0, orderBy.length).map((value) => (typeof value === 'boolean' ? +value : value));
  const edges = hits.map((hit) => ({
    node: recordOf(hit),
    searchAfter: [...sortValuesOf(hit), hit.cursor],
  }));
  return { total, edges: reversed ? edges.reverse().slice(skipped) : edges };
}
