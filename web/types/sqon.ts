// Arranger's filter language, with the additions marked.

export type SqonValue = string | number | boolean;

export interface SqonGroup {
  /** `not` means none of them. An empty group matches everything. */
  op: 'and' | 'or' | 'not';
  content: Sqon[];
  /** A nested field: one of its children must meet the group's clauses on its fields. */
  pivot?: string | null;
}

export interface SqonValues {
  /** `other-than` is an addition: some value is not listed, whatever its case and outer blanks. */
  op: 'in' | 'not-in' | 'some-not-in' | 'all' | 'other-than' | '=' | '==' | '===' | '!=' | '!==';
  content: {
    fieldName: string;
    value: SqonValue | SqonValue[];
    /** An addition: `*` and `set_id:` in the values are ordinary characters. */
    literal?: boolean;
    /** An addition: the values are literal, and match whatever their case and outer blanks. */
    loose?: boolean;
  };
}

export interface SqonComparison {
  op: 'gt' | 'gte' | 'lt' | 'lte' | '>' | '>=' | '<' | '<=' | 'between';
  content: {
    fieldName: string;
    value: string | number | (string | number)[];
    /** An addition, for `between`: the upper end is left out. */
    halfOpen?: boolean;
    /** An addition: on a keyword, a string of digits is compared as text instead of being refused. */
    literal?: boolean;
  };
}

export interface SqonGlob {
  op: 'filter' | 'wildcard';
  content: { fieldNames: string[]; value: string };
}

/** An addition: a query in one node kind's own language. Nodes of other kinds fail. */
export interface SqonNative {
  op: 'native';
  content: { kind: string; query: unknown };
}

/** An addition, beside a request's `count`: some record of the entity matches the filter inside. */
export interface SqonHas {
  op: 'has';
  content: Sqon;
}

export type Sqon = SqonGroup | SqonHas | SqonValues | SqonComparison | SqonGlob | SqonNative;

/** SQON as `normalizeFilters` spells it. */
export type NormalSqon =
  | (Omit<SqonGroup, 'content'> & { content: NormalSqon[] })
  | (SqonValues & { op: 'in' | 'not-in' | 'some-not-in' | 'all' | 'other-than' })
  | (SqonComparison & { op: 'gt' | 'gte' | 'lt' | 'lte' | 'between' })
  | (SqonGlob & { op: 'filter' })
  | { op: 'has'; content: NormalSqon }
  | SqonNative;
