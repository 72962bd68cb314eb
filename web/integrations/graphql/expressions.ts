// Arranger takes an `in` value that holds `*` for a Lucene regular expression. The `arranger` node
// kind writes such expressions for values, patterns and globs, and this reads them back.
import { CrosstallyError } from '../../client/errors.js';

const mark = '(*){0}';
const literalStar = '([)-+]&[^)+])';
const anyRun = '.{0,}';

// In turn: a literal star, any run, a letter in either case, the end of a value, a value's
// condition against normalizers, an escaped character, and any other character.
const part =
  /\(\[\)-\+\]&\[\^\)\+\]\)|\.\{0,\}|\[[a-zA-Z]{2}\]|\(\)|&\.\{\d+\}\[(?:\\@-\\\[|`-\\\{|\^!-\\~)\]\.\{0,\}|\\.|./gsu;

export type Reading =
  /** Values to the letter. */
  | { values: string[] }
  /** Values whatever their case and outer blanks, or any value but those. */
  | { loose: string[]; wantsOthers: boolean }
  /** A value in which `*` matches any run. */
  | { pattern: string }
  /** The value of a `filter` clause. */
  | { glob: string };

export const isExpression = (value: unknown): value is string =>
  typeof value === 'string' && value.endsWith(mark);

export function refuseExpression(expression: string): never {
  throw new CrosstallyError(
    'invalid_request',
    `The filter value ${JSON.stringify(expression)} is a regular expression that cannot be read as literal values or as a * pattern.`,
  );
}

const characterOf = (text: string): string | undefined =>
  text === literalStar
    ? '*'
    : /^(?:\\([^\p{L}\d*])|([a-zA-Z\d]|\P{ASCII}))$/u.exec(text)?.slice(1).join('');

const whole = (characters: (string | undefined)[]): string | undefined =>
  characters.includes(undefined) ? undefined : characters.join('');

/** `value()`, then conditions that only matter to an index which rewrites values. */
function valueOf(parts: string[]): string | undefined {
  const end = parts.indexOf('()');
  const conditions = parts.slice(end + 1).filter((text) => !text.startsWith('&.'));
  if (end < 0 || !/^(&~\(.*\(\)\))?$/s.test(conditions.join(''))) return undefined;
  return whole(parts.slice(0, end).map(characterOf));
}

/** `one()|two()` */
function valuesOf(parts: string[]): Reading | undefined {
  const choices: string[][] = [[]];
  for (const text of parts) {
    if (text === '|') choices.push([]);
    else choices.at(-1)?.push(text);
  }
  const values = choices.map(valueOf);
  return values.every((value) => value !== undefined) ? { values } : undefined;
}

function patternOf(parts: string[]): Reading | undefined {
  const text = whole(parts.map((each) => (each === anyRun ? '*' : characterOf(each))));
  if (text === undefined) return undefined;
  if (!parts.includes(anyRun)) return { values: [text] };
  // A SQON pattern has no way to hold a literal star.
  return parts.includes(literalStar) ? undefined : { pattern: text };
}

function globPartOf(text: string): string | undefined {
  if (text === anyRun) return '*';
  if (text === '.') return '?';
  // A glob ignores case, so it cannot stand for a letter in one case only.
  if (/^[a-z]$/i.test(text)) return undefined;
  return /^\[([a-z])\1\]$/i.exec(text)?.[1] ?? characterOf(text)?.replace(/[*?\\]/, '\\$&');
}

function globOf(parts: string[]): Reading | undefined {
  const glob = whole(parts.map(globPartOf));
  return glob === undefined ? undefined : { glob };
}

const blanks = String.raw`\[ \t\r\n\u00a0\]\{0,\}`;
const looseList = new RegExp(String.raw`^\((~?)\(${blanks}\((.*)\)${blanks}\)\)$`, 'su');
// In turn: a literal star, an empty value, an escaped character, the forms of one, and any other.
const loosePart = /\(\[\)-\+\]&\[\^\)\+\]\)|\(\)|\\.|\[[^\]]+\]|./gsu;

function looseCharacterOf(text: string): string | undefined {
  if (text === literalStar) return '*';
  if (text === '()') return '';
  return /^(?:\\([^\p{L}\d])|\[([\p{L}"#@&<>~]|\P{ASCII})[^\]-]*\]|([^\\.+?*()[\]{}^$]))$/u
    .exec(text)
    ?.slice(1)
    .join('');
}

/** What a dictionary's values become: `[oO][nN][eE]|[tT][wW][oO]`, with any blanks around. */
function looseValuesOf(expression: string): Reading | undefined {
  const [, complement, list] = looseList.exec(expression) ?? [];
  if (list === undefined) return undefined;
  const choices: (string | undefined)[][] = [[]];
  for (const text of list.match(loosePart) ?? []) {
    if (text === '|') choices.push([]);
    else choices.at(-1)?.push(looseCharacterOf(text));
  }
  const loose = choices.map(whole);
  const isRead = loose.every((value) => value !== undefined);
  return isRead ? { loose, wantsOthers: complement === '~' } : undefined;
}

export function readExpression(expression: string): Reading {
  const loose = looseValuesOf(expression.slice(0, -mark.length));
  if (loose) return loose;
  const parts: string[] = expression.slice(0, -mark.length).match(part) ?? [];
  const isList = parts[0] === '(' && parts.at(-1) === ')';
  const reading = isList ? valuesOf(parts.slice(1, -1)) : (patternOf(parts) ?? globOf(parts));
  return reading ?? refuseExpression(expression);
}
