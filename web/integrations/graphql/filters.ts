// Reads the SQON that clients write for an Arranger server.
import { CrosstallyError } from '../../client/errors.js';
import { normalizeFilters, type Filters } from '../../filters/normalize.js';
import type { Sqon } from '../../types/sqon.js';
import { fieldFinder, type Field } from './catalogue.js';

// Arranger takes an `in` value that holds `*` for a Lucene regular expression, so the `arranger`
// node kind spells literal keys and patterns as expressions made of these parts.
const mark = '(*){0}';
const star = '([)-+]&[^)+])';
const anyRun = '.{0,}';
const part = /\(\[\)-\+\]&\[\^\)\+\]\)|\.\{0,\}|\\.|\(\)[|)]|./gsu;

interface Choice {
  value: unknown;
  literal: boolean;
}

function refuse(expression: string): never {
  throw new CrosstallyError(
    'invalid_request',
    `The filter value ${JSON.stringify(expression)} is a regular expression that cannot be read as literal values or as a * pattern.`,
  );
}

function readChoice(parts: string[], expression: string): Choice {
  const characters = parts.map((text) => {
    if (text === star || text === anyRun) return '*';
    return /^(?:\\([^\p{L}\d*])|([a-zA-Z\d]|\P{ASCII}))$/u.exec(text)?.slice(1).join('');
  });
  const isPattern = parts.includes(anyRun);
  // A SQON pattern has no way to hold a literal star.
  if (characters.includes(undefined) || (isPattern && parts.includes(star))) refuse(expression);
  const value = characters.join('');
  return { value, literal: !isPattern && (value.includes('*') || value.startsWith('set_id:')) };
}

/** An expression is one choice, or several as `(one()|two())`. */
function readExpression(expression: string): Choice[] {
  const parts: string[] = expression.slice(0, -mark.length).match(part) ?? [];
  if (parts[0] !== '(' || parts.at(-1) !== '())') return [readChoice(parts, expression)];
  const choices: string[][] = [[]];
  for (const text of parts.slice(1, -1)) {
    if (text === '()|') choices.push([]);
    else choices.at(-1)?.push(text);
  }
  return choices.map((choice) => readChoice(choice, expression));
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;
const isExpression = (value: unknown): value is string =>
  typeof value === 'string' && value.endsWith(mark);

function readExpressions(leaf: Record<string, unknown>, content: object, values: unknown[]) {
  const choices = values.flatMap((value) =>
    isExpression(value) ? readExpression(value) : { value, literal: false },
  );
  const leaves = [false, true].flatMap((literal) => {
    const value = choices.filter((each) => each.literal === literal).map((each) => each.value);
    return value.length > 0 ? { ...leaf, content: { ...content, value, literal } } : [];
  });
  if (leaf.op === 'all' && choices.length > values.length)
    refuse(String(values.find(isExpression)));
  return leaves.length === 1 ? leaves[0] : { op: leaf.op === 'in' ? 'or' : 'and', content: leaves };
}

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
    const content = {
      ...sqon.content,
      fieldName: ownName(fieldName),
      fieldNames: Array.isArray(fieldNames) ? fieldNames.map(ownName) : fieldNames,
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
