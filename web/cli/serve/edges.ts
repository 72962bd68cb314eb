// Arranger's `hits { edges }`, on a node that gives its records.
import { GraphQLError, type GraphQLResolveInfo } from 'graphql';
import type { Field } from '../../integrations/graphql/catalogue.js';
import type { HitsArguments } from '../../integrations/graphql/hits.js';
import { Selection } from '../../integrations/graphql/selection.js';
import { readSort } from '../../integrations/graphql/sort.js';
import { nestFields } from '../../integrations/nest-fields.js';
import type { SortValue } from '../../types/plan.js';
import type { Ask } from './counter.js';
import { mostHits, type Allowance } from './limits.js';

const defaultPage = 10;

/** The engine always sorts by the id last, so `_id` and what follows it are left out. */
function readOrder(given: HitsArguments, fields: Field[]) {
  const { orderBy, reversed } = readSort(given.sort?.filter((key) => key !== null) ?? [], fields);
  const idAt = orderBy.findIndex(({ field }) => field === '_id');
  const keys = orderBy.slice(0, idAt < 0 ? undefined : idAt).map(({ field: name, direction }) => {
    const field = fields.find((each) => each.name === name);
    if (!field) throw new GraphQLError(`The node offers no field ${JSON.stringify(name)}.`);
    return { field: name, descending: direction === 'DESC', isBoolean: field.type === 'boolean' };
  });
  return { keys, reversed };
}

export function edgesOf(
  given: HitsArguments,
  fields: Field[],
  ask: Ask,
  [allowance, info]: [Allowance, GraphQLResolveInfo],
): object[] {
  const limit = given.first ?? defaultPage;
  const offset = given.offset ?? 0;
  if (limit < 0 || offset < 0 || limit + offset > mostHits) {
    throw new GraphQLError(`first and offset must add up to at most ${mostHits}, each from 0.`);
  }
  const { keys, reversed } = readOrder(given, fields);
  const place = given.searchAfter as SortValue[] | null | undefined;
  if (place && (!Array.isArray(place) || place.length !== keys.length + 1)) {
    throw new GraphQLError("searchAfter must be an edge's searchAfter, whole and unchanged.");
  }
  const paths = new Set(new Selection(info).under('node').leaves());
  const shown = fields.filter(({ recordPath }) => recordPath && paths.has(recordPath));

  // Arranger writes a boolean's sort value as 1 or 0.
  const fromPlace = (value: SortValue, i: number) =>
    keys[i]?.isBoolean && value !== null ? Boolean(value) : value;
  const toPlace = (value: SortValue) => (typeof value === 'boolean' ? Number(value) : value);
  const { hits } = ask('hits', {
    sort: keys,
    reverse: reversed,
    after: place
      ? { sort: place.slice(0, -1).map(fromPlace), id: String(place.at(-1)) }
      : undefined,
    offset,
    limit,
    fields: shown.map(({ name }) => name),
  });
  return allowance.take(hits, info).map(({ id, sort, fields: stored = {} }) => {
    const values = new Map(Object.entries(stored));
    const record = nestFields(
      shown.map(({ name, recordPath = name }) => [recordPath, values.get(name) ?? null]),
    );
    return { node: { ...record, id }, searchAfter: [...sort.map(toPlace), id] };
  });
}
