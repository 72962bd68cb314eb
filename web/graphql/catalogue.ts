// The network's fields under the names that GraphQL allows.
import type { FieldInfo } from '../counts.js';

export interface Field extends FieldInfo {
  /** `donor__gender` for `donor.gender`. */
  graphqlName: string;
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
  return [...named.values()];
}

export const isNumeric = ({ type }: FieldInfo): boolean => type === 'number' || type === 'date';
