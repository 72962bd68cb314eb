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

export type Group = Extract<NormalSqon, { op: SqonGroup['op'] }>;

export const isGroup = (sqon: NormalSqon): sqon is Group => Array.isArray(sqon.content);

/** Whether a normalised filter can be put in words without a crash. The engine checks the rest. */
function isWalkable(sqon: unknown, depth = 0): boolean {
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

/** Whether a link's or a file's value can stand as a filter. */
export function isFilter(value: unknown): boolean {
  const normal = normalizeFilters(value as Sqon | null);
  return value !== undefined && (normal === null || isWalkable(normal));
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
]);

const comparisons = ['between', 'gt', 'gte', 'lt', 'lte'];

function valueWords(value: unknown, { content }: SqonValues): string {
  const key = String(value);
  const isLiteral = content.literal === true || ('loose' in content && content.loose === true);
  return !isLiteral && key.includes('*') ? `like ${key}` : valueLabel(key);
}

function comparisonWords({ op, content }: SqonComparison, isDate: boolean): string {
  const bounds = [content.value].flat();
  if (op !== 'between' && bounds.length > 1) {
    const wordsFor = (value: string | number) =>
      comparisonWords({ op, content: { ...content, value } }, isDate);
    return bounds.map(wordsFor).join(' and ');
  }
  const [first = '', second = ''] = bounds;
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
  if (leaf.op === 'filter') return `like ${values.join(', ')}`;
  const listed = values.map((value) => valueWords(value, leaf as SqonValues));
  const manner = 'loose' in leaf.content && leaf.content.loose ? ' (in any case)' : '';
  if (listed.length === 0) listed.push('(an empty list)');
  if (leaf.op === 'in') return listed.join(' or ') + manner;
  const relation = leaf.op === 'not-in' && listed.length > 1 ? 'none of' : relations.get(leaf.op);
  return `${relation ?? leaf.op} ${listed.join(', ')}${manner}`;
}

/** The list whose one child must meet the group. Arranger writes "." for none. */
export const pivotOf = ({ pivot }: Group): string | undefined =>
  pivot && pivot !== '.' ? pivot : undefined;

export function clauseWords(sqon: NormalSqon, words: Vocabulary): string {
  if (sqon.op === 'has') return `has a record where (${clauseWords(sqon.content, words)})`;
  if (!isGroup(sqon)) {
    return `${filteredFields(sqon).map(words.labelOf).join(' or ')}: ${leafWords(sqon, words)}`;
  }
  const parts = sqon.content.map((part) => {
    const text = clauseWords(part, words);
    return sqon.content.length > 1 ? `(${text})` : text;
  });
  if (parts.length === 0) return 'everything';
  const pivot = pivotOf(sqon);
  const joined = parts.join(sqon.op === 'and' || (sqon.op === 'not' && pivot) ? ' and ' : ' or ');
  const text = pivot ? `${joined}, in the same ${pivot}` : joined;
  return sqon.op === 'not' ? `not (${text})` : text;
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
