// What the engine asks of a node kind that lives outside it, and what it takes back.
// Fields and values are the node's own: `fieldMap` and `valueMap` are already applied.

export type PlanFilter =
  /** An empty `and` matches everything, an empty `or` nothing. `not` means none of them. */
  | { op: 'and' | 'or' | 'not'; children: PlanFilter[] }
  /**
   * One nested child under the path `field` meets all, each judged as if that child were the
   * record. Elsewhere, a leaf on a nested field holds when some child meets it.
   */
  | { op: 'sameChild'; field?: string; children: PlanFilter[] }
  /** Some value is one of these. Numbers are decimal text, booleans "true" and "false". */
  | { op: 'terms'; field: string; values: string[] }
  /** Some value fits the glob: `*` is any run, `?` one character, `\` escapes. `glob` ignores case. */
  | { op: 'pattern' | 'glob'; field: string; values: [string] }
  | { op: 'missing'; field: string }
  /** One value lies within all bounds. Dates are milliseconds since 1970; keywords go by UTF-8. */
  | ({ op: 'range'; field: string } & Partial<Record<'gt' | 'gte' | 'lt' | 'lte', number | string>>)
  /** The JSON text of a query that the caller wrote for the kind named in `field`. */
  | { op: 'native'; field: string; values: [string] };

/** One part of the caller's text. A record must match every part, each in any text field. */
export interface TextTerm {
  match: 'word' | 'phrase' | 'prefix' | 'fuzzy';
  text: string;
  /** Where to look, if the node has `textFields`. */
  fields?: string[];
}

/** Dates are milliseconds since 1970. Null stands for no value. */
export type SortValue = string | number | boolean | null;

export interface HitsProbe {
  measure: 'hits';
  /**
   * `_score` is the relevance. A list sorts by its lowest value, or descending by its highest.
   * Records without a value go last, and ties by id in UTF-8 order.
   */
  sort: { field: string; descending: boolean }[];
  /** Turns the whole order round, missing values and ids included. */
  reverse: boolean;
  /** Start after this place, which need not be a record's. Sent to kinds that can `seek`. */
  after?: { sort: SortValue[]; id: string };
  offset: number;
  limit: number;
  fields: string[];
  highlight: boolean;
  /** The hits' `paths` are wanted. */
  paths?: true;
}

/** Sent only to kinds that declare `entities`, or for `terms`, `entityTerms`. */
export interface EntityProbe {
  /** Count the distinct values of this field, in place of records. */
  entityId?: string;
  /** For a nested id: the record must also match this when cut down to the child that holds it. */
  entityFilter?: PlanFilter;
}

/** One question about the records that match `filter` and `text`. */
export type Probe = { filter: PlanFilter; text?: TextTerm[] } & (
  | ({ measure: 'count' } & EntityProbe)
  /** With `limit`, the commonest values suffice. With `only`, those values do. */
  | ({ measure: 'terms'; field: string; limit?: number; only?: string[] } & EntityProbe)
  /** `percentiles` is sent only to kinds that declare it. */
  | { measure: 'stats'; field: string; percentiles?: number[] }
  /** Buckets start at multiples of `interval`, or with each `calendar` unit in UTC. */
  | { measure: 'histogram'; field: string; interval?: number; calendar?: 'day' | 'month' | 'year' }
  | HitsProbe
);

export interface Plan {
  probes: Probe[];
}

export interface AnswerHit {
  id: string;
  score?: number;
  /** One value for each entry of the probe's `sort`. */
  sort: SortValue[];
  fields?: Record<string, unknown>;
  /** As in a hit of `search`. Needed only if `fields` holds lists of objects already flattened. */
  paths?: Record<string, (string | number)[][]>;
  /** Plain text, with [start, end) ranges in UTF-16 units. */
  highlights?: Record<string, { text: string; ranges: [number, number][] }[]>;
}

export type Answer = {
  /** Says why the numbers cover only part of the records. The result is then incomplete. */
  partial?: string;
} & (
  | { count: number }
  /** Terms. Counts are of records. A cut list gives the highest count that it may have left out. */
  | { buckets: { key: string | number; count: number }[]; missing: number; unlistedAtMost?: number }
  /** Stats. The count is of values. */
  | {
      count: number;
      min: number | null;
      max: number | null;
      sum: number;
      /** For `percentiles`: the values around each, ascending. `count` is a place in order, from 1. */
      buckets?: { key: number; count: number }[];
    }
  /** A histogram, in any order. The key is the bucket's start. */
  | { buckets: { key: number; count: number }[] }
  /** Hits. The count is of all matches, whatever `after` and `offset` are. */
  | { count: number; maxScore?: number; hits: AnswerHit[] }
);

/** One answer for each probe, in order: as an object, or as its JSON in text or UTF-8. */
export type Answers = { answers: Answer[] } | string | Uint8Array;
