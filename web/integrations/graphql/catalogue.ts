// The network's fields under the names that GraphQL allows.
import type { FieldInfo } from '../../types/counts.js';

export interface Field extends FieldInfo {
  /** `donor__gender` for `donor.gender`. */
  graphqlName: string;
  /** Where a record shows it. None if a parent is itself a value, as `a` may be beside `a.b`. */
  recordPath?: string;
}

/** Arranger's spelling: any character that GraphQL forbids becomes `_`. */
export const graphqlName = (name: string): string =>
  name.replace(/\W/gu, '_').replace(/^(?=\d|$)/, '_');

/** Of fields that would share a name, one is kept: the one that is spelt so, or else the first. */
export function nameFields(fields: readonly FieldInfo[]): Field[] {
  const named = new Map<string, Field>();
  for (const field of fields) {
    const plain = field.name.replaceAll('.', '__');
    const name = graphqlName(plain);
    const isFree = name === plain || !named.has(name);
    if (isFree && !name.startsWith('__')) named.set(name, { ...field, graphqlName: name });
  }
  const pathOf = ({ name }: Field) => name.split('.').map(graphqlName);
  const values = new Set(['id', ...[...named.values()].map((field) => pathOf(field).join('.'))]);
  return [...named.values()].map((field) => {
    const path = pathOf(field);
    const isHidden = path.some(
      (step, i) => step.startsWith('__') || values.has(path.slice(0, i).join('.')),
    );
    return isHidden ? field : { ...field, recordPath: path.join('.') };
  });
}

export const isNumeric = ({ type }: FieldInfo): boolean => type === 'number' || type === 'date';
