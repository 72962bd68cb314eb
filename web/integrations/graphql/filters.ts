// Reads the SQON that clients write for an Arranger server.
import { normalizeFilters, type Filters } from '../../filters/normalize.js';
import type { Sqon } from '../../types/sqon.js';
import { fieldFinder, type Field } from './catalogue.js';
import { isExpression, readExpression, refuseExpression } from './expressions.js';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** A leaf with expressions among its values, as clauses without any. */
function readExpressions(
  leaf: Record<string, unknown>,
  content: { fieldName: unknown },
  given: unknown[],
) {
  const plain = given.filter((value) => !isExpression(value));
  let literal: string[] = [];
  const others: object[] = [];
  for (const expression of given.filter(isExpression)) {
    const reading = readExpression(expression);
    if ('pattern' in reading) {
      plain.push(reading.pattern);
    } else if ('values' in reading) {
      if (leaf.op === 'all' && reading.values.length > 1) refuseExpression(expression);
      literal = literal.concat(reading.values);
    } else if ('loose' in reading) {
      if (leaf.op !== 'in' && leaf.op !== 'not-in') refuseExpression(expression);
      const op = reading.wantsOthers ? 'other-than' : 'in';
      const clause = { op, content: { ...content, value: reading.loose, loose: true } };
      others.push(leaf.op === 'in' ? clause : { op: 'not', content: [clause] });
    } else {
      if (leaf.op !== 'in') refuseExpression(expression);
      others.push({
        op: 'filter',
        content: { fieldNames: [content.fieldName], value: reading.glob },
      });
    }
  }
  const leafOf = (value: unknown[], isLiteral: boolean) =>
    value.length > 0 ? [{ ...leaf, content: { ...content, value, literal: isLiteral } }] : [];
  const leaves = [...leafOf(plain, false), ...leafOf(literal, true), ...others];
  return leaves.length === 1 ? leaves[0] : { op: leaf.op === 'in' ? 'or' : 'and', content: leaves };
}

const nothing: Sqon = { op: 'not', content: [{ op: 'and', content: [] }] };

const booleanKeys = new Map<unknown, string>([
  ['1', 'true'],
  ['0', 'false'],
]);

export type FilterReader = (filters: unknown) => Sqon | null;

const choiceOperators = new Set<unknown>(['in', 'not-in', 'some-not-in', 'all']);

/** Whatever is malformed passes through, for the engine to refuse with its path. */
export function filterReader(fields: Field[]): FilterReader {
  const find = fieldFinder(fields);
  const fieldOf = (name: unknown) => (typeof name === 'string' ? find(name) : undefined);
  const ownName = (name: unknown) => fieldOf(name)?.name ?? name;

  function read(sqon: unknown): unknown {
    if (!isObject(sqon) || !isObject(sqon.content)) return sqon;
    if (Array.isArray(sqon.content)) return { ...sqon, content: sqon.content.map(read) };
    if (sqon.op === 'has') return { ...sqon, content: read(sqon.content) };
    const { fieldName, fieldNames, literal, value } = sqon.content;
    // A search engine lists there the fields that it did not index. Here there are none.
    if (sqon.op === 'in' && fieldName === '_ignored' && !find(fieldName)) return nothing;
    const content = {
      ...sqon.content,
      fieldName: ownName(fieldName),
      ...(Array.isArray(fieldNames) && { fieldNames: fieldNames.map(ownName) }),
    };
    if (!choiceOperators.has(sqon.op)) return { ...sqon, content };
    const values = [value].flat();
    if (!literal && values.some(isExpression)) return readExpressions(sqon, content, values);
    if (fieldOf(fieldName)?.type !== 'boolean') return { ...sqon, content };
    // Arranger keys a boolean's buckets 1 and 0, and ticking one must select its records.
    const keys = values.map((key) => booleanKeys.get(key) ?? key);
    return { ...sqon, content: { ...content, value: keys } };
  }
  return (filters) => read(normalizeFilters(filters as Filters)) as Sqon | null;
}
