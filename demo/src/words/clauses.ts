// A filter in words. It may come from a link, so it can hold any SQON, not only what facets write.
import { filteredFields, normalizeFilters } from 'crosstally';
import type { NormalSqon, Sqon, SqonComparison, SqonGroup, SqonValues } from 'crosstally';
import { boundLabel, lastDayBefore } from './ranges.js';
import { valueLabel } from './text.js';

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

type Group = Extract<NormalSqon, { op: SqonGroup['op'] }>;

const isGroup = (sqon: NormalSqon): sqon is Group => Array.isArray(sqon.content);

/** Whether a normalised filter can be put in words without a crash. The engine checks the rest. */
export function isWalkable(sqon: unknown, depth = 0): boolean {
  const { op, content } = (sqon ?? {}) as { op?: unknown; content?: unknown };
  if (typeof op !== 'string' || typeof content !== 'object' || !content || depth > 64) return false;
  if (['and', 'or', 'not'].includes(op)) {
    return Array.isArray(content) && content.every((part) => isWalkable(part, depth + 1));
  }
  if (op === 'has') return isWalkable(content, depth + 1);
  const { fieldName, fieldNames, value } = content as Record<string, unknown>;
  const names: unknown[] = Array.isArray(fieldNames) ? fieldNames : [fieldNames ?? fieldName];
  const isNamed = op === 'native' || names.every((name) => typeof name === 'string');
  return isNamed && [value].flat().every((item) => item === null || typeof item !== 'object');
}

const relations = new Map([
  ['not-in', 'not'],
  ['some-not-in', 'none of'],
  ['other-than', 'other than'],
  ['all', 'all of'],
  ['gt', 'above'],
  ['gte', 'from'],
  ['lt', 'below'],
  ['lte', 'up to'],
  ['filter', 'like'],
]);

const comparisons = ['between', 'gt', 'gte', 'lt', 'lte'];

function valueWords(value: unknown, { content }: SqonValues): string {
  const key = String(value);
  return !content.literal && key.includes('*') ? `like ${key}` : valueLabel(key);
}

function comparisonWords({ op, content }: SqonComparison, isDate: boolean): string {
  const [first = '', second = ''] = [content.value].flat();
  const isOpen = op === 'between' ? content.halfOpen : op === 'lt';
  const end = op === 'between' ? second : first;
  const lastDay = isOpen && isDate ? lastDayBefore(end) : undefined;
  if (op !== 'between') {
    return lastDay ? `up to ${lastDay}` : `${relations.get(op) ?? op} ${boundLabel(first, isDate)}`;
  }
  const ending = lastDay ?? (isOpen ? 'under ' : '') + boundLabel(end, isDate);
  return `${boundLabel(first, isDate)} to ${ending}`;
}

function leafWords(leaf: NormalSqon, { isDate }: Vocabulary): string {
  if (leaf.op === 'native') return `a native query: ${JSON.stringify(leaf.content)}`;
  if (comparisons.includes(leaf.op)) {
    return comparisonWords(leaf as SqonComparison, filteredFields(leaf).some(isDate));
  }
  const values = [(leaf as SqonValues).content.value].flat();
  if (leaf.op === 'in') return values.map((value) => valueWords(value, leaf)).join(' or ');
  const listed = values.map((value) => valueLabel(String(value))).join(', ');
  return `${relations.get(leaf.op) ?? leaf.op} ${listed}`;
}

function clauseWords(sqon: NormalSqon, words: Vocabulary): string {
  if (sqon.op === 'has') return `some record with (${clauseWords(sqon.content, words)})`;
  if (!isGroup(sqon)) {
    return `${filteredFields(sqon).map(words.labelOf).join(' or ')}: ${leafWords(sqon, words)}`;
  }
  const parts = sqon.content.map((part) => {
    const text = clauseWords(part, words);
    return sqon.content.length > 1 ? `(${text})` : text;
  });
  const joined = parts.join(sqon.op === 'and' ? ' and ' : ' or ') || 'everything';
  const text = sqon.op === 'not' ? `not (${joined})` : joined;
  return sqon.pivot ? `${text}, in the same ${sqon.pivot}` : text;
}

export function filterWords(filters: Sqon | null, words: Vocabulary): string {
  const normal = normalizeFilters(filters);
  return normal ? clauseWords(normal, words) : 'none';
}

// A longer list, as of pasted ids, is one chip.
const mostValueChips = 12;

export function chipsOf(filters: Sqon | null, words: Vocabulary): Chip[] {
  const clauses = normalizeFilters(filters)?.content ?? [];
  const fieldOfChoice = clauses.map((clause) => clause.op === 'in' && clause.content.fieldName);
  return clauses.flatMap((clause, at): Chip[] => {
    const replacedBy = (...others: NormalSqon[]): Sqon | null => {
      const content = clauses.toSpliced(at, 1, ...others);
      return content.length > 0 ? { op: 'and', content } : null;
    };
    if (isGroup(clause) || clause.op === 'has')
      return [{ text: clauseWords(clause, words), without: () => replacedBy() }];

    const field = filteredFields(clause).map(words.labelOf).join(' or ');
    const whole = (text: string) => [{ field, text, without: () => replacedBy() }];
    if (clause.op !== 'in') return whole(leafWords(clause, words));
    const values = [clause.content.value].flat();
    const all =
      values.length > mostValueChips ? `any of ${values.length} values` : leafWords(clause, words);
    // Several chips of one field read as "or". Several clauses on it must all hold, and say so.
    const { fieldName } = clause.content;
    if (fieldOfChoice.indexOf(fieldName) < at) return whole(`and also ${all}`);
    const isAlone = fieldOfChoice.lastIndexOf(fieldName) === at;
    if (!isAlone || values.length <= 1 || values.length > mostValueChips) return whole(all);
    return values.map((value, i) => ({
      field,
      text: valueWords(value, clause),
      without: () =>
        replacedBy({ ...clause, content: { ...clause.content, value: values.toSpliced(i, 1) } }),
    }));
  });
}
