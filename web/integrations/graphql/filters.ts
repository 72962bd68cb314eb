// Reads the SQON that clients write for an Arranger server.
import { CrosstallyError } from '../../client/errors.js';
import type { Sqon } from '../../types/sqon.js';
import type { Field } from './catalogue.js';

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
  const isChoice = /^(in|={1,3})$/.test(String(leaf.op));
  if (leaf.op === 'all' && choices.length > values.length)
    refuse(String(values.find(isExpression)));
  return leaves.length === 1 ? leaves[0] : { op: isChoice ? 'or' : 'and', content: leaves };
}

const booleanKeys = new Map<unknown, string>([
  ['1', 'true'],
  ['0', 'false'],
]);

export type FilterReader = (filters: unknown) => Sqon | null;

/** Whatever is malformed passes through, for the engine to refuse with its path. */
export function filterReader(fields: Field[]): FilterReader {
  const booleans = new Set<unknown>(
    fields.filter(({ type }) => type === 'boolean').flatMap((f) => [f.name, f.graphqlName]),
  );

  function read(sqon: unknown): unknown {
    if (!isObject(sqon)) return sqon;
    const { op, content } = sqon;
    if (Array.isArray(content)) return { ...sqon, content: content.map(read) };
    if (!isObject(content) || !/^(.*in|all|!?=+)$/.test(String(op))) return sqon;
    const values = [content.value].flat();
    if (!content.literal && values.some(isExpression))
      return readExpressions(sqon, content, values);
    if (!booleans.has(content.fieldName ?? content.field)) return sqon;
    // A boolean's bucket has the key 1 or 0, and must select its records all the same.
    const value = values.map((key) => booleanKeys.get(key) ?? key);
    return { ...sqon, content: { ...content, value } };
  }
  return (filters) => (read(filters) ?? null) as Sqon | null;
}
