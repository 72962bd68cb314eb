// Edits SQON as a facet panel does. No function changes its argument, and the clauses that it does
// not edit keep their spelling.
import { MISSING, NOT_AVAILABLE, type Range } from '../types/counts.js';
import { dotted } from './field-names.js';
import { allOf, clausesOf, filteredFields, normalClause, type Filters } from './normalize.js';
import type { NormalSqon, Sqon, SqonComparison, SqonGroup, SqonValues } from '../types/sqon.js';

/** `min` and `max` are included, as on a slider. */
export interface Limits {
  min?: number | string;
  max?: number | string;
  /** A start that is not included. */
  above?: number | string;
}

const needsLiteral = (key: string) => key.includes('*') || key.startsWith('set_id:');

const isOn = ({ content }: NormalSqon, field: string): boolean =>
  'fieldName' in content && dotted(content.fieldName) === dotted(field);

/** The `in` leaves of a clause that does nothing but choose values of the field. */
function choicesOf(clause: Sqon, field: string): SqonValues[] {
  const normal = normalClause(clause);
  const leaves = normal.op === 'or' ? normal.content : [normal];
  const chooses = (leaf: NormalSqon) => leaf.op === 'in' && isOn(leaf, field);
  return leaves.every(chooses) ? (leaves as SqonValues[]) : [];
}

function selectionOf(clauses: Sqon[], field: string) {
  const at = clauses.findIndex((clause) => choicesOf(clause, field).length > 0);
  const keys = new Set<string>();
  const patterns: string[] = [];
  for (const { content } of clauses[at] ? choicesOf(clauses[at], field) : []) {
    for (const value of [content.value].flat().map(String)) {
      if (!content.literal && needsLiteral(value)) patterns.push(value);
      else keys.add(value);
    }
  }
  return { at: at < 0 ? clauses.length : at, keys, patterns };
}

/** The keys that are ticked for a field. */
export const selectedKeys = (filters: Filters, field: string): string[] => [
  ...selectionOf(clausesOf(filters), field).keys,
];

function toggleKey(filters: Filters, fieldName: string, key: string): Sqon | null {
  const clauses = clausesOf(filters);
  const { at, keys, patterns } = selectionOf(clauses, fieldName);
  if (!keys.delete(key)) keys.add(key);

  const value = [...keys];
  const literal = value.some(needsLiteral) ? { literal: true } : {};
  const leaves: Sqon[] = [];
  if (value.length > 0) leaves.push({ op: 'in', content: { fieldName, value, ...literal } });
  if (patterns.length > 0) leaves.push({ op: 'in', content: { fieldName, value: patterns } });
  clauses.splice(at, 1, ...(leaves.length > 1 ? [{ op: 'or' as const, content: leaves }] : leaves));
  return allOf(clauses);
}

const boundNames: Partial<Record<string, keyof (Range & Limits)>> = {
  gt: 'above',
  gte: 'from',
  lt: 'to',
  lte: 'max',
};

const isComparisonOn = (clause: NormalSqon, field: string): clause is NormalSqon & SqonComparison =>
  (clause.op === 'between' || Object.hasOwn(boundNames, clause.op)) && isOn(clause, field);

/** The range that is set for a field: `from` or `above` is its start, and `to` or `max` its end. */
export function selectedRange(
  filters: Filters,
  field: string,
): (Range & Omit<Limits, 'min'>) | null {
  const range: Range & Limits = {};
  for (const clause of clausesOf(filters).map(normalClause)) {
    if (!isComparisonOn(clause, field)) continue;
    const [first, second] = [clause.content.value].flat();
    const name = boundNames[clause.op];
    if (name) range[name] = first;
    if (clause.op !== 'between') continue;
    range.from = first;
    range[clause.content.halfOpen ? 'to' : 'max'] = second;
  }
  return Object.keys(range).length > 0 ? range : null;
}

/**
 * Replaces a field's range; null removes it. `from` and `min` are included, as is `max`. `above`
 * and `to` are not, so a histogram's or a range's bucket can be passed as it is.
 */
export function setRange(
  filters: Filters,
  fieldName: string,
  range: (Range & Limits) | null,
): Sqon | null {
  const clauses: Sqon[] = clausesOf(filters).filter(
    (clause) => !isComparisonOn(normalClause(clause), fieldName) && !isAnyValue(clause, fieldName),
  );
  if (range?.above !== undefined)
    clauses.push({ op: 'gt', content: { fieldName, value: range.above } });
  const start = range?.from ?? range?.min;
  const end = range?.to ?? range?.max;
  const isOpen = range?.to !== undefined;
  if (start !== undefined && end !== undefined) {
    const halfOpen = isOpen ? { halfOpen: true } : {};
    clauses.push({ op: 'between', content: { fieldName, value: [start, end], ...halfOpen } });
  } else if (start !== undefined) {
    clauses.push({ op: 'gte', content: { fieldName, value: start } });
  } else if (end !== undefined) {
    clauses.push({ op: isOpen ? 'lt' : 'lte', content: { fieldName, value: end } });
  }
  return allOf(clauses);
}

const sentinels = [MISSING, NOT_AVAILABLE];

/** The clause of a range without bounds, which holds every record that has a value. */
function isAnyValue(clause: Sqon, field: string): boolean {
  const normal = normalClause(clause);
  return (
    normal.op === 'not-in' &&
    isOn(normal, field) &&
    String(normal.content.value) === String(sentinels)
  );
}

function toggleAnyValue(filters: Filters, fieldName: string): Sqon | null {
  const others = clausesOf(setRange(filters, fieldName, null));
  if (clausesOf(filters).some((clause) => isAnyValue(clause, fieldName))) return allOf(others);
  return allOf([...others, { op: 'not-in', content: { fieldName, value: [...sentinels] } }]);
}

/** Ticks or unticks a bucket, given whole or by its key. Ticked alone, it selects just its records. */
export function toggleBucket(
  filters: Filters,
  field: string,
  bucket: string | ({ key: string; unbounded?: boolean } & Range),
): Sqon | null {
  if (typeof bucket === 'string') return toggleKey(filters, field, bucket);
  const { key, from, to, unbounded } = bucket;
  if (unbounded) return toggleAnyValue(filters, field);
  if (from === undefined && to === undefined) return toggleKey(filters, field, key);
  const selected = selectedRange(filters, field);
  const isTicked =
    selected !== null &&
    selected.from === from &&
    selected.to === to &&
    (selected.above ?? selected.max) === undefined;
  return setRange(filters, field, isTicked ? null : { from, to });
}

/** Removes every clause that names only this field: its ticks, its range and any others. */
export function clearField(filters: Filters, field: string): SqonGroup | null {
  const isOwn = (clause: Sqon) => {
    const names = filteredFields(clause);
    return names.length > 0 && names.every((name) => dotted(name) === dotted(field));
  };
  return allOf(clausesOf(filters).filter((clause) => !isOwn(clause)));
}
