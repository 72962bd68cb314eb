// Arranger's `sort`, and the sort values that each of its edges shows.
import { CrosstallyError } from '../../client/errors.js';
import { dotted } from '../../filters/field-names.js';
import type { FieldValue, Hit, OrderBy } from '../../types/search.js';
import type { Field } from './catalogue.js';

export interface Sort {
  fieldName: string;
  order?: 'asc' | 'desc' | null;
  mode?: 'avg' | 'max' | 'min' | 'sum' | null;
  missing?: 'first' | 'last' | null;
}

export const sortTypes = `
  enum Missing { first, last }
  enum Mode { avg, max, min, sum }
  enum Order { asc, desc }
  input Sort { fieldName: String!, missing: Missing, mode: Mode, order: Order }`;

const isDescending = ({ fieldName, order }: Sort) =>
  order ? order === 'desc' : fieldName === '_score';
const isReversed = (key: Sort) =>
  key.fieldName === '_id' ? isDescending(key) : key.missing === 'first';

/** `search` puts missing values last and ids ascending. The opposite is its order read from the end. */
export function readSort(sort: Sort[]): { orderBy: OrderBy[]; reversed: boolean } {
  const reversed = sort.some(isReversed);
  const orderBy = sort.map((key): OrderBy => {
    const descending = isDescending(key) !== reversed;
    const mode = descending ? 'max' : 'min';
    if (isReversed(key) !== reversed || (key.mode ?? mode) !== mode) {
      throw new CrosstallyError(
        'invalid_request',
        `Cannot sort by "${key.fieldName}" in that way: leave out mode and missing, and sort _id ascending.`,
      );
    }
    return { field: dotted(key.fieldName), direction: descending ? 'DESC' : 'ASC' };
  });
  return { orderBy, reversed };
}

function sortable(value: FieldValue, type: Field['type'] | undefined): string | number {
  if (type === 'boolean') return Number(String(value) === 'true');
  if (type === 'number') return Number(value);
  if (type !== 'date') return String(value);
  // A time without a zone is in UTC, where Date would take it for local.
  const iso = String(value)
    .replace(' ', 'T')
    .replace(/T[\d:.]+$/, '$&Z');
  return /^-?\d{5,}$/.test(iso) || typeof value === 'number' ? Number(value) : Date.parse(iso);
}

/** Text goes by code point, as UTF-8 does. */
function compare(a: string | number, b: string | number): number {
  if (typeof a === 'number' || typeof b === 'number') return Number(a) - Number(b);
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

export const sortValues = (hit: Hit, orderBy: OrderBy[], fields: Field[]): unknown[] =>
  orderBy.map(({ field, direction }) => {
    if (field === '_id') return hit.id;
    if (field === '_score') return hit.score;
    const type = fields.find(({ name }) => name === field)?.type;
    const stored = Object.hasOwn(hit.fields, field) ? hit.fields[field] : undefined;
    const values = [stored ?? []].flat().map((value) => sortable(value, type));
    return values.sort(compare).at(direction === 'DESC' ? -1 : 0) ?? null;
  });
