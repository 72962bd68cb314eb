// A filter in words. It may come from a link, so it can hold any SQON, not only what facets write.
import type { Sqon, SqonComparison, SqonGroup, SqonValues } from 'crosstally';
import { boundLabel, lastDayBefore } from './ranges.js';
import { dotted, valueLabel } from './text.js';

interface Vocabulary {
  labelOf: (field: string) => string;
  isDate: (field: string) => boolean;
}

export interface Chip {
  field?: string;
  text: string;
  /** The filter without this chip. */
  without: () => Sqon | null;
}

const isGroup = (sqon: Sqon): sqon is SqonGroup => Array.isArray(sqon.content);
const isChoice = (sqon: Sqon): sqon is SqonValues => /^(in|={1,3})$/.test(sqon.op);

/** Whether it is shaped well enough to be walked. The engine checks the grammar. */
export function isWalkable(sqon: unknown, depth = 0): sqon is Sqon {
  const { op, content } = (sqon ?? {}) as { op?: unknown; content?: unknown };
  if (typeof op !== 'string' || typeof content !== 'object' || !content || depth > 64) return false;
  if (['and', 'or', 'not'].includes(op)) {
    return Array.isArray(content) && content.every((part) => isWalkable(part, depth + 1));
  }
  const { fieldName, field, fieldNames, value } = content as Record<string, unknown>;
  const names: unknown[] = Array.isArray(fieldNames) ? fieldNames : [fieldName ?? field];
  const isNamed = op === 'native' || names.every((name) => typeof name === 'string');
  return isNamed && [value].flat().every((item) => item === null || typeof item !== 'object');
}

export function fieldsIn(sqon: Sqon | null): string[] {
  if (!sqon) return [];
  if (isGroup(sqon)) return [...new Set(sqon.content.flatMap(fieldsIn))];
  const named = sqon.content as { fieldName?: unknown; field?: unknown; fieldNames?: unknown };
  return [named.fieldNames ?? named.fieldName ?? named.field]
    .flat()
    .flatMap((name) => (typeof name === 'string' ? dotted(name) : []));
}

const relations = new Map(
  Object.entries({
    'not-in != !==': 'not',
    'some-not-in': 'not all of',
    all: 'all of',
    'gt >': 'above',
    'gte >=': 'from',
    'lt <': 'below',
    'lte <=': 'up to',
    'filter wildcard': 'like',
  }).flatMap(([ops, words]) => ops.split(' ').map((op) => [op, words] as const)),
);

function valueWords(value: unknown, { content }: SqonValues): string {
  const key = String(value);
  return !content.literal && key.includes('*') ? `like ${key}` : valueLabel(key);
}

function comparisonWords({ op, content }: SqonComparison, isDate: boolean): string {
  const [first = '', second = ''] = [content.value].flat();
  const isOpen = op === 'between' ? content.halfOpen : ['lt', '<'].includes(op);
  const end = op === 'between' ? second : first;
  const lastDay = isOpen && isDate ? lastDayBefore(end) : undefined;
  if (op !== 'between') {
    return lastDay ? `up to ${lastDay}` : `${relations.get(op) ?? op} ${boundLabel(first, isDate)}`;
  }
  const ending = lastDay ?? (isOpen ? 'under ' : '') + boundLabel(end, isDate);
  return `${boundLabel(first, isDate)} to ${ending}`;
}

function leafWords(leaf: Sqon, { isDate }: Vocabulary): string {
  if (leaf.op === 'native') return `a native query: ${JSON.stringify(leaf.content)}`;
  if (/^(between|[gl]te?|[<>]=?)$/.test(leaf.op)) {
    return comparisonWords(leaf as SqonComparison, fieldsIn(leaf).some(isDate));
  }
  const values = [(leaf as SqonValues).content.value].flat();
  if (isChoice(leaf)) return values.map((value) => valueWords(value, leaf)).join(' or ');
  const listed = values.map((value) => valueLabel(String(value))).join(', ');
  return `${relations.get(leaf.op) ?? leaf.op} ${listed}`;
}

export function filterWords(sqon: Sqon, words: Vocabulary): string {
  if (!isGroup(sqon)) {
    return `${fieldsIn(sqon).map(words.labelOf).join(' or ')}: ${leafWords(sqon, words)}`;
  }
  const parts = sqon.content.map((part) => {
    const text = filterWords(part, words);
    return sqon.content.length > 1 ? `(${text})` : text;
  });
  const joined = parts.join(sqon.op === 'and' ? ' and ' : ' or ') || 'everything';
  const text = sqon.op === 'not' ? `not (${joined})` : joined;
  return sqon.pivot ? `${text}, in the same ${sqon.pivot}` : text;
}

const topClauses = (sqon: Sqon): Sqon[] =>
  sqon.op === 'and' && !sqon.pivot ? sqon.content.flatMap(topClauses) : [sqon];

// A longer list, as of pasted ids, is one chip.
const mostValueChips = 12;

export function chipsOf(filters: Sqon | null, words: Vocabulary): Chip[] {
  const clauses = filters ? topClauses(filters) : [];
  return clauses.flatMap((clause, at): Chip[] => {
    const replacedBy = (...others: Sqon[]): Sqon | null => {
      const content = clauses.toSpliced(at, 1, ...others);
      return content.length > 0 ? { op: 'and', content } : null;
    };
    if (isGroup(clause)) return [{ text: filterWords(clause, words), without: () => replacedBy() }];

    const field = fieldsIn(clause).map(words.labelOf).join(' or ');
    const whole = (text: string) => [{ field, text, without: () => replacedBy() }];
    if (!isChoice(clause)) return whole(leafWords(clause, words));
    const values = [clause.content.value].flat();
    if (values.length > mostValueChips) return whole(`any of ${values.length} values`);
    if (values.length <= 1) return whole(leafWords(clause, words));
    return values.map((value, i) => ({
      field,
      text: valueWords(value, clause),
      without: () =>
        replacedBy({ ...clause, content: { ...clause.content, value: values.toSpliced(i, 1) } }),
    }));
  });
}
