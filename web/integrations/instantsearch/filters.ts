// Algolia's three ways to filter, as SQON.
import { CrosstallyError } from '../../client/errors.js';
import type { Sqon } from '../../types/sqon.js';

/** Entries must all hold; of an inner list, any. */
type Clauses = string | readonly (string | readonly string[])[];

export interface FilterParameters {
  facetFilters?: Clauses;
  numericFilters?: Clauses;
  filters?: string;
}

const not = (clause: Sqon): Sqon => ({ op: 'not', content: [clause] });

const equals = (fieldName: string, value: string): Sqon => ({
  op: 'in',
  content: { fieldName, value: [value], literal: true },
});

function refuse(parameter: string, text: unknown, form: string): never {
  const message = `${parameter} holds ${JSON.stringify(text)}, which is not ${form}.`;
  throw new CrosstallyError('invalid_request', message);
}

function numberOf(text: string | undefined, parameter: string): number {
  const number = text?.trim() ? Number(text) : NaN;
  return Number.isFinite(number) ? number : refuse(parameter, text ?? '', 'a number');
}

function comparison(fieldName: string, op: string, value: number): Sqon {
  if (op === '<' || op === '<=' || op === '>' || op === '>=') {
    return { op, content: { fieldName, value } };
  }
  // `between` also reads a number as an instant, on a date.
  const same: Sqon = { op: 'between', content: { fieldName, value: [value, value] } };
  return op === '=' ? same : not(same);
}

/** A name may hold a colon itself, as `dc:subject` does, so known names are looked for first. */
function facetFilter(text: string, names: readonly string[]): Sqon {
  const known = names.filter((name) => text.startsWith(`${name}:`)).map(({ length }) => length);
  const colon = Math.max(text.indexOf(':'), ...known);
  if (colon <= 0) refuse('facetFilters', text, 'of the form field:value');
  const [, sign, value = ''] = /^(-|\\(?=-))?(.*)$/s.exec(text.slice(colon + 1)) ?? [];
  const field = text.slice(0, colon);
  return sign === '-' ? not(equals(field, value.replace(/^\\-/, '-'))) : equals(field, value);
}

function numericFilter(text: string): Sqon {
  const [, field, op, value] = /^([^<>=!]+)([<>!]=|[<>=])(.*)$/s.exec(text) ?? [];
  if (!field || !op) refuse('numericFilters', text, 'a comparison such as age>=18');
  return comparison(field.trim(), op, numberOf(value, 'numericFilters'));
}

const readClauses = (clauses: Clauses | undefined, read: (text: string) => Sqon): Sqon[] =>
  (typeof clauses === 'string' ? [clauses] : (clauses ?? [])).map((clause) =>
    typeof clause === 'string' ? read(clause) : { op: 'or', content: clause.map(read) },
  );

const token = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[<>!]=|[^\s():<>=!"'][^\s():<>=!]*|\S/gs;
const deepest = 20;

/** `a:x AND (b:"y z" OR NOT c > 1) AND d:1 TO 5` */
function readExpression(text: string): Sqon {
  const tokens = [...(text.match(token) ?? [])].reverse();
  const fail = () => refuse('filters', text, 'an expression such as a:x AND (b:"y z" OR c > 1)');
  const take = (expected: string) => tokens.at(-1) === expected && tokens.pop() !== undefined;

  function word(): string {
    const next = tokens.pop() ?? fail();
    if (/^["']./s.test(next)) return next.slice(1, -1).replace(/\\(.)/gs, '$1');
    return /^[():<>=!"']/.test(next) ? fail() : next;
  }

  function clause(depth: number): Sqon {
    if (depth > deepest) refuse('filters', text, `within the limit of ${deepest} levels`);
    if (take('NOT')) return not(clause(depth + 1));
    if (take('(')) {
      const inner = group(depth + 1);
      return take(')') ? inner : fail();
    }
    const fieldName = word();
    const op = tokens.pop() ?? '';
    if (/^([<>!]=|[<>=])$/.test(op)) return comparison(fieldName, op, numberOf(word(), 'filters'));
    const value = op === ':' ? word() : fail();
    if (!take('TO')) return equals(fieldName, value);
    const [low, high] = [numberOf(value, 'filters'), numberOf(word(), 'filters')];
    return { op: 'between', content: { fieldName, value: low <= high ? [low, high] : fail() } };
  }

  function group(depth: number): Sqon {
    const content = [clause(depth)];
    const joiner = tokens.at(-1) === 'OR' ? 'OR' : 'AND';
    while (take(joiner)) content.push(clause(depth));
    // Algolia binds OR tighter and most languages AND, so either reading would surprise someone.
    if (take('AND') || take('OR')) refuse('filters', text, 'clear: bracket AND beside OR');
    return { op: joiner === 'OR' ? 'or' : 'and', content };
  }

  const sqon = group(0);
  return tokens.length > 0 ? fail() : sqon;
}

export const sqonOf = (
  { facetFilters, numericFilters, filters }: FilterParameters,
  names: readonly string[],
): Sqon => ({
  op: 'and',
  content: [
    ...readClauses(facetFilters, (text) => facetFilter(text, names)),
    ...readClauses(numericFilters, numericFilter),
    ...(filters?.trim() ? [readExpression(filters)] : []),
  ],
});
