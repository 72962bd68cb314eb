// What a facet does beyond ticking: excluding values, and letting unknown ones count.
import { MISSING, NOT_AVAILABLE, normalizeFilters, selectedKeys } from 'crosstally';
import { selectedRange, setRange, toggleBucket } from 'crosstally';
import type { NormalSqon, Sqon } from 'crosstally';
import { dotted } from '../words/text.js';

type Filters = Sqon | null;

export const unknownKeys = [MISSING, NOT_AVAILABLE];

export const clausesOf = (filters: Filters): NormalSqon[] =>
  normalizeFilters(filters)?.content ?? [];

export const allOf = (content: Sqon[]): Filters =>
  content.length > 0 ? { op: 'and', content } : null;

/** The filter with further clauses, each once. */
export function narrowed(filters: Filters, ...more: Filters[]): Filters {
  const clauses = [filters, ...more].flatMap(clausesOf);
  return allOf([...new Map(clauses.map((clause) => [JSON.stringify(clause), clause])).values()]);
}

const isPattern = (key: string) => key.includes('*') || key.startsWith('set_id:');

/** A clause on these keys, to the letter. */
export const keysClause = (
  op: 'in' | 'not-in',
  fieldName: string,
  value: string[],
): NormalSqon => ({
  op,
  content: { fieldName, value, ...(value.some(isPattern) && { literal: true }) },
});

/** The keys of a clause that lists some of this field, and no pattern. */
function keysOf(clause: NormalSqon | undefined, op: 'in' | 'not-in', field: string): string[] {
  if (clause?.op !== op || dotted(clause.content.fieldName) !== dotted(field)) return [];
  const keys = [clause.content.value].flat().map(String);
  const isPlain = clause.content.literal === true || !keys.some(isPattern);
  return isPlain && !('loose' in clause.content) ? keys : [];
}

export const excludedKeys = (filters: Filters, field: string): string[] =>
  clausesOf(filters).flatMap((clause) => keysOf(clause, 'not-in', field));

function setExcluded(filters: Filters, field: string, key: string, isExcluded: boolean): Filters {
  const clauses = clausesOf(filters);
  const keys = new Set(excludedKeys(filters, field));
  if (keys.has(key) === isExcluded) return filters;
  if (!keys.delete(key)) keys.add(key);
  const isOther = (clause: NormalSqon) => keysOf(clause, 'not-in', field).length === 0;
  const own = keys.size > 0 ? [keysClause('not-in', field, [...keys])] : [];
  const at = clauses.findIndex((clause) => !isOther(clause));
  return allOf(clauses.filter(isOther).toSpliced(at < 0 ? clauses.length : at, 0, ...own));
}

const setTicked = (filters: Filters, field: string, key: string, isTicked: boolean): Filters =>
  selectedKeys(filters, field).includes(key) === isTicked
    ? filters
    : toggleBucket(filters, field, key);

export const toggleTicked = (filters: Filters, field: string, key: string): Filters =>
  toggleBucket(setExcluded(filters, field, key, false), field, key);

export function toggleExcluded(filters: Filters, field: string, key: string): Filters {
  const isExcluded = excludedKeys(filters, field).includes(key);
  return setExcluded(setTicked(filters, field, key, false), field, key, !isExcluded);
}

/** The range in a clause of the form "in this range, or unknown". */
function rangeBesideUnknown(clause: NormalSqon, field: string): NormalSqon | undefined {
  if (clause.op !== 'or' || clause.pivot || clause.content.length !== 2) return undefined;
  const [range, unknown] = clause.content;
  if (!range || String(keysOf(unknown, 'in', field)) !== String(unknownKeys)) return undefined;
  return selectedRange(range, field) && !setRange(range, field, null) ? range : undefined;
}

const hasRangeBesideUnknown = (filters: Filters, field: string) =>
  clausesOf(filters).some((clause) => rangeBesideUnknown(clause, field));

const withPlainRange = (filters: Filters, field: string): Filters =>
  allOf(clausesOf(filters).map((clause) => rangeBesideUnknown(clause, field) ?? clause));

/** `selectedRange`, whether or not unknown values count beside it. */
export const rangeOf = (filters: Filters, field: string) =>
  selectedRange(withPlainRange(filters, field), field);

type RangeChoice = Parameters<typeof setRange>[2];

function withRange(filters: Filters, field: string, range: RangeChoice, orUnknown: boolean) {
  const plain = withPlainRange(filters, field);
  const own = setRange(null, field, range);
  if (!own || !orUnknown) return setRange(plain, field, range);
  const either: Sqon = { op: 'or', content: [own, keysClause('in', field, unknownKeys)] };
  return narrowed(setRange(plain, field, null), either);
}

/** `setRange`, keeping the choice about unknown values. */
export const changeRange = (filters: Filters, field: string, range: RangeChoice): Filters =>
  withRange(filters, field, range, hasRangeBesideUnknown(filters, field));

/** Whether a facet's choices let in the records whose value is unknown. Undefined without any. */
export function unknownsIn(filters: Filters, field: string): 'all' | 'some' | 'none' | undefined {
  if (selectedRange(filters, field)) return 'none';
  if (hasRangeBesideUnknown(filters, field)) return 'all';
  const [ticked, excluded] = [selectedKeys(filters, field), excludedKeys(filters, field)];
  if (ticked.length + excluded.length === 0) return undefined;
  const counted = unknownKeys.filter(
    (key) => !excluded.includes(key) && (ticked.length === 0 || ticked.includes(key)),
  );
  return (['none', 'some', 'all'] as const)[counted.length];
}

export function setUnknowns(filters: Filters, field: string, doCount: boolean): Filters {
  const range = rangeOf(filters, field);
  if (range) return withRange(filters, field, range, doCount);
  const hasTicks = selectedKeys(filters, field).some((key) => !unknownKeys.includes(key));
  return unknownKeys.reduce((next, key) => {
    const excluded = setExcluded(next, field, key, !hasTicks && !doCount);
    return hasTicks || !doCount ? setTicked(excluded, field, key, doCount) : excluded;
  }, filters);
}
