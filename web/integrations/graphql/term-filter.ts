// Arranger's `filter_by_term`: how many of a bucket's records also meet a further filter.
import { CrosstallyError } from '../../client/errors.js';
import { filteredFields, type Filters } from '../../filters/normalize.js';
import { MISSING } from '../../types/counts.js';
import type { Batch } from './batch.js';
import { fieldFinder, type Field } from './catalogue.js';
import { filterReader } from './filters.js';

export interface TermFilterArguments {
  filter?: Filters;
}

function refuse(reason: string): never {
  throw new CrosstallyError('invalid_request', `filter_by_term ${reason}.`);
}

const rootOf = (name: string) => name.split('.')[0];

/** The resolver for the buckets of one list. Each different filter takes one further query. */
export function termFilter(field: Field, fields: Field[], batch: Batch, isTable: boolean) {
  async function count({ filter }: TermFilterArguments): Promise<Map<string, number>> {
    // A table heeds its field's own clauses, and the further list would not.
    if (isTable) refuse('cannot stand in a list that has inner aggregations');
    // Arranger reads any group as an `and`, so no answer could match both it and the filter.
    if (filter?.op !== 'and') refuse('takes a filter whose op is "and"');
    const further = filterReader(fields)(filter);
    // Asking first lets the engine refuse a malformed filter.
    const list = await batch.narrowed(further).ask(field.name, {});
    // A facet ignores clauses on its own field, and Arranger counts the children of a nested list.
    const find = fieldFinder(fields);
    const related = filteredFields(filter)
      .map((name) => find(name)?.name ?? name)
      .find((name) => rootOf(name) === rootOf(field.name));
    if (related !== undefined) {
      refuse(`cannot test "${related}", which is the bucket's own field or shares its parent`);
    }
    return new Map(list?.buckets?.map(({ key, doc_count }) => [key, doc_count]));
  }

  const asked = new Map<string, Promise<Map<string, number>>>();
  return async (key: string, given: TermFilterArguments) => {
    if (key === MISSING) return null;
    const text = JSON.stringify(given);
    const counts = asked.get(text) ?? count(given);
    asked.set(text, counts);
    return { doc_count: (await counts).get(key) ?? 0 };
  };
}
