// SQON has several spellings for one thing. Code that reads a filter gets one spelling from here.
// This is not in the engine, because the filter helpers must work before it has loaded.
import type { NormalSqon, Sqon } from '../types/sqon.js';

export type Filters = Sqon | null | undefined;

const aliases = new Map<unknown, string>([
  ['=', 'in'],
  ['==', 'in'],
  ['===', 'in'],
  ['!=', 'not-in'],
  ['!==', 'not-in'],
  ['>', 'gt'],
  ['>=', 'gte'],
  ['<', 'lt'],
  ['<=', 'lte'],
  ['wildcard', 'filter'],
]);

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function normalContent({ field, fields, ...content }: Record<string, unknown>) {
  const name = content.fieldName ?? field;
  const names = content.fieldNames ?? fields;
  if (name !== undefined) content.fieldName = name;
  if (names !== undefined) content.fieldNames = names;
  return content;
}

function normal(sqon: unknown): unknown {
  if (!isObject(sqon)) return sqon;
  const { op, content } = sqon;
  if (Array.isArray(content)) return { ...sqon, content: content.map(normal) };
  if (op === 'has') return { ...sqon, content: normal(content) };
  return isObject(content)
    ? { ...sqon, op: aliases.get(op) ?? op, content: normalContent(content) }
    : sqon;
}

/** One clause in the normal spelling. */
export const normalClause = (clause: Sqon): NormalSqon => normal(clause) as NormalSqon;

function flatten(sqon: unknown): unknown[] {
  if (!isObject(sqon) || sqon.op !== 'and' || !Array.isArray(sqon.content)) return [sqon];
  // A pivot holds its clauses together. Arranger writes "." for none.
  return sqon.pivot && sqon.pivot !== '.' ? [sqon] : sqon.content.flatMap(flatten);
}

/** The clauses that must all hold, spelt as they are. Arranger's clients write `{}` for none. */
export function clausesOf(filters: Filters): Sqon[] {
  const isEmpty = isObject(filters) && Object.keys(filters).length === 0;
  return filters === null || filters === undefined || isEmpty ? [] : (flatten(filters) as Sqon[]);
}

export const allOf = <Clause>(content: Clause[]): { op: 'and'; content: Clause[] } | null =>
  content.length > 0 ? { op: 'and', content } : null;

/**
 * The same filter as one `and` of its clauses, or null if it has none. Operators get their names
 * (`gte` for `>=`), and `field` becomes `fieldName`. Anything malformed is
 * kept as it is, so that a query refuses it.
 */
export const normalizeFilters = (filters: Filters): { op: 'and'; content: NormalSqon[] } | null =>
  allOf(clausesOf(filters).map(normalClause));

function namesIn({ content }: NormalSqon): string[] {
  if (Array.isArray(content)) return content.flatMap(namesIn);
  if ('op' in content) return namesIn(content);
  if ('fieldNames' in content) return content.fieldNames;
  return 'fieldName' in content ? [content.fieldName] : [];
}

/** The fields that a filter names, each once and as written. */
export const filteredFields = (filters: Filters): string[] => [
  ...new Set(normalizeFilters(filters)?.content.flatMap(namesIn)),
];
