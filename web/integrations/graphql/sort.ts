// Arranger's `sort`, as an order for `search`.
import { CrosstallyError } from '../../client/errors.js';
import type { OrderBy } from '../../types/search.js';
import { fieldFinder, type Field } from './catalogue.js';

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

/**
 * `search` always puts missing values last and ids ascending. A sort that asks for the opposite is
 * `reversed`: it is answered by turning every key round and paging from the end.
 */
export function readSort(sort: Sort[], fields: Field[]): { orderBy: OrderBy[]; reversed: boolean } {
  const find = fieldFinder(fields);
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
    return {
      field: find(key.fieldName)?.name ?? key.fieldName,
      direction: descending ? 'DESC' : 'ASC',
    };
  });
  return { orderBy, reversed };
}
