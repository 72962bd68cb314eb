// The network's fields under the names that GraphQL allows.
import { dotted, fieldNamed } from '../../filters/field-names.js';
import type { FieldInfo } from '../../types/counts.js';

export interface Field extends FieldInfo {
  /** `donor__gender` for `donor.gender`. */
  graphqlName: string;
  /** What `configs` calls it: its own name, unless Arranger's spelling of that is of no use. */
  listedName: string;
  /** Where a record shows it. None if a parent is itself a value, as `a` may be beside `a.b`. */
  recordPath?: string;
  /** Only a served node knows these. */
  isWhole?: boolean;
  hasLists?: boolean;
}

/** Arranger's spelling: any character that GraphQL forbids becomes `_`. */
export const graphqlName = (name: string): string =>
  name.replace(/\W/gu, '_').replace(/^(?=\d|$)/, '_');

/** Spells each character that GraphQL forbids by its code point: `性别` becomes `u6027u522b`. */
const spelledOut = (name: string): string =>
  name.replace(
    /^[\d_]|[^\w.]/gu,
    (character) => `u${character.codePointAt(0)?.toString(16) ?? ''}`,
  );

const arrangerName = (name: string) => graphqlName(name.replaceAll('.', '__'));

/** A field's name is spelled out if Arranger's spelling of it is reserved, or is another field's. */
function withNames(fields: readonly FieldInfo[]): Field[] {
  const isPlain = ({ name }: FieldInfo) => !/^\d|[^\w.]/.test(name);
  const taken = new Set(fields.filter(isPlain).map(({ name }) => arrangerName(name)));
  const named = fields.map((field): Field => {
    const usual = arrangerName(field.name);
    const isUsable = !usual.startsWith('__') && (isPlain(field) || !taken.has(usual));
    const listedName = isUsable ? field.name : spelledOut(field.name);
    taken.add(usual);
    return { ...field, listedName, graphqlName: arrangerName(listedName) };
  });
  return [...new Map(named.map((field) => [field.graphqlName, field])).values()];
}

export function nameFields(fields: readonly FieldInfo[]): Field[] {
  const named = withNames(fields);
  const pathOf = ({ listedName }: Field) => listedName.split('.').map(graphqlName);
  const values = new Set(['id', ...named.map((field) => pathOf(field).join('.'))]);
  return named.map((field) => {
    const path = pathOf(field);
    const isHidden = path.some(
      (step, i) => step.startsWith('__') || values.has(path.slice(0, i).join('.')),
    );
    return isHidden ? field : { ...field, recordPath: path.join('.') };
  });
}

/** Finds a field by its own name, or by the GraphQL name that Arranger's components filter on. */
export function fieldFinder(fields: Field[]): (name: string) => Field | undefined {
  const byName = new Map([
    ...fields.map((field) => [dotted(field.graphqlName), field] as const),
    ...fields.map((field) => [field.name, field] as const),
  ]);
  return (name) => fieldNamed(byName, name);
}

export const isNumeric = ({ type }: FieldInfo): boolean => type === 'number' || type === 'date';
