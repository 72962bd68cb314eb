// What the page's query asks about each field on show, and how the views find it in the result.
import { explainCauses, selectedKeys } from 'crosstally';
import type { Aggregation, AggregationOptions, Bucket } from 'crosstally';
import type { FieldInfo, QueryResult, Sqon } from 'crosstally';
import { excludedKeys } from '../filters/selection.js';
import { absentBucket } from '../words/figures.js';
import { arrange, mostOrdered } from '../words/order.js';
import { isSentinel } from '../words/text.js';
import { isNumeric } from './catalogue.js';
import type { Reading } from './counts.js';

export const topValues = 8;
export const mostValues = 1000;

/** A facet's list after a search or "Show more". A chart of the field keeps the usual list. */
export interface ListChoice {
  top: number;
  contains?: string;
}

export const usualList: ListChoice = { top: topValues };

/** The name of a list's aggregation. It holds the choice, so an old list never passes for a new. */
export const listName = (field: string, { top, contains }: ListChoice): string =>
  top === topValues && !contains ? field : JSON.stringify([field, top, contains]);

const tickedName = (field: string) => JSON.stringify([field, 'ticked']);

export const statsName = (field: string): string => JSON.stringify([field, 'stats']);

/** More are asked for than shown, to learn whether the list goes on, or is short and has an order. */
const toAsk = (top: number) => Math.max(top, mostOrdered) + 1;

export const optionsFor = (field: FieldInfo, top?: number): AggregationOptions =>
  isNumeric(field) ? { histogram: true, byNode: true } : { top: top && toAsk(top), byNode: true };

/** The keys that are ticked or excluded. */
export const chosenKeys = (filters: Sqon | null, field: string): string[] => [
  ...new Set([...selectedKeys(filters, field), ...excludedKeys(filters, field)]),
];

/** Whether a field's values look like ids: many, and none of them shared by much of the data. */
export function holdsIds({ buckets = [], total }: Aggregation): boolean {
  const values = buckets.filter(({ key }) => !isSentinel(key));
  const commonest = values[0]?.doc_count ?? 0;
  return values.length > mostOrdered
    ? commonest * 100 <= Math.max(total, 100)
    : values.length > topValues && commonest === 1;
}

export function aggregationsFor(
  shown: FieldInfo[],
  lists: ReadonlyMap<string, ListChoice>,
  filters: Sqon | null,
): Record<string, AggregationOptions> {
  const wanted = new Map<string, AggregationOptions>();
  for (const info of shown) {
    const field = info.name;
    wanted.set(field, optionsFor(info, topValues));
    if (isNumeric(info)) {
      wanted.set(statsName(field), { field, stats: true });
      continue;
    }
    const list = lists.get(field) ?? usualList;
    wanted.set(listName(field, list), { field, ...list, ...optionsFor(info, list.top) });
    // A ticked value stays in view, although it may not be among the commonest.
    const values = chosenKeys(filters, field).filter((key) => !isSentinel(key));
    if (values.length === 0) continue;
    wanted.set(tickedName(field), { field, values: values.slice(0, mostValues), byNode: true });
  }
  return Object.fromEntries(wanted);
}

/** One aggregation of a reading. */
export interface Part {
  /** Unless `isKnown`, an earlier request's. */
  aggregation?: Aggregation;
  isKnown: boolean;
  isExact: boolean;
  /** Why it is not exact, apart from what is already said beside the total. */
  remarks: string[];
}

export function partOf({ result, isKnown, loading }: Reading<QueryResult>, name: string): Part {
  const has = result && Object.hasOwn(result.aggregations, name);
  const aggregation = has ? result.aggregations[name] : undefined;
  if (!result || !aggregation) return { isKnown: false, isExact: false, remarks: [] };
  const causes = aggregation.causes?.filter(
    ({ code, nodeId }) =>
      code !== 'masked' && !result.causes?.some((c) => c.code === code && c.nodeId === nodeId),
  );
  const remarks = isKnown && !loading ? explainCauses({ causes }, result.nodes) : [];
  return { aggregation, isKnown, isExact: isKnown && aggregation.exact, remarks };
}

/** A value in a facet or chart. Its counts may be shown only if it `isKnown`. */
export type Row = Bucket & { isKnown: boolean };

/** A list's values, then the ticked values that it lacks, then the records without a value. */
export function valueRows(
  reading: Reading<QueryResult>,
  field: FieldInfo,
  list: Part & { top: number },
  ticked: string[],
): { rows: Row[]; isCut: boolean } {
  const { isKnown } = list;
  const all = list.aggregation?.buckets ?? [];
  const { buckets, isCut } = arrange(field, all, list.top);
  const listed = buckets.map((bucket) => ({ ...bucket, isKnown }));
  const listedKeys = new Set(listed.map(({ key }) => key));
  const own = partOf(reading, tickedName(field.name));
  const found = new Map(own.aggregation?.buckets?.map((bucket) => [bucket.key, bucket]));
  const unlisted = ticked
    .filter((key) => !listedKeys.has(key))
    .slice(0, mostValues)
    .map((key): Row => {
      const part = isSentinel(key) ? list : own;
      const none = part.aggregation ? absentBucket(part.aggregation, key) : { key, doc_count: 0 };
      return { ...(found.get(key) ?? none), isKnown: isKnown && part.isKnown };
    });
  const rows = [
    ...listed.filter(({ key }) => !isSentinel(key)),
    ...unlisted,
    ...listed.filter(({ key }) => isSentinel(key)),
  ];
  return { rows, isCut };
}
