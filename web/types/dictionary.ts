// The dictionary, and the maps that join a node's fields to it.
import type { FieldType } from './counts.js';

export type StoredValue = string | number | boolean;

/** A named range of a number, from `from` up to but without `to`. */
export interface Band {
  key: string;
  from?: number;
  to?: number;
}

/** What the dictionary may say of a field beside its type. `fields()` repeats it. */
export interface FieldDescription {
  label?: string;
  description?: string;
  /** The heading under which a portal shows it. */
  group?: string;
  /** Of a number. Each node's numbers are converted to it. */
  unit?: string;
  /** The lowest and highest value to expect of a number or date. Others are still counted. */
  range?: [number | string, number | string];
  /** Stored values that mean no value. */
  missing?: StoredValue[];
  /** The dictionary's number that `bands` divide. */
  source?: string;
  bands?: Band[];
}

export interface DictionaryEntry extends FieldDescription {
  type: FieldType;
  /** A keyword's values, in their order. A node's match whatever their case and outer blanks. */
  values?: StoredValue[];
}

/** A node's field with its `unit`, or with network value = node value × `scale` + `offset`. */
export interface FieldSource {
  field: string;
  unit?: string;
  scale?: number;
  offset?: number;
}
