// Requests and results of `search`.
import type { QueryRequest, QueryResult } from './counts.js';

export interface OrderBy {
  /** A field, `_score` or `_id`. Records without a value go last in both directions. */
  field: string;
  /** `ASC` by default, but `DESC` for `_score`. */
  direction?: 'ASC' | 'DESC';
}

export interface SearchRequest extends QueryRequest {
  /** Words, `"phrases"`, `prefix*` and `fuzzy~`. A record must match every part. */
  text?: string | null;
  /** Relevance by default. Ties go by node id, then by record id. */
  orderBy?: OrderBy[] | null;
  /** How relevance compares between nodes: by each hit's `rank` there (default), or raw `score`. */
  ranking?: 'rank' | 'score';
  /** By node id, 1 by default. A higher weight moves a node's hits up in relevance. */
  weights?: Record<string, number>;

  /** The size of the page, 20 by default. With `offset`, at most 10,000. */
  first?: number | null;
  after?: string | null;
  offset?: number | null;
  /** The size of a page that ends at `before`, or with the last hit. */
  last?: number | null;
  before?: string | null;
  /** Gives every hit a `cursor`. Each takes about 100 bytes for each node that gives records. */
  cursors?: boolean;

  /** By default, all of each node's fields that are not in nested records. */
  fields?: string[] | null;
  /** Gives hits their `paths`. On OpenSearch, the default `fields` then include nested ones. */
  paths?: boolean;
  /** True for every field in which the text matched. */
  highlight?: boolean | string[];
}

/** A passage as plain text. The matches are [start, end) in UTF-16 units, as `slice` takes them. */
export interface Highlight {
  text: string;
  ranges: [number, number][];
}

/** An integer that a JavaScript number cannot hold is text. */
export type FieldValue = string | number | boolean;

export interface Hit {
  nodeId: string;
  /** Unique within its node only. */
  id: string;
  /** The node's own. Null without text, and on kinds that do not score. */
  score: number | null;
  /** Fields without a value are absent. Null stands for a listed object that lacks the field. */
  fields: Record<string, FieldValue | (FieldValue | null)[]>;
  /**
   * With `paths`, for each field inside a list of objects: where each of its values stands in the
   * node's own record, such as `['visits', 1, 'kg']`.
   */
  paths?: Record<string, (string | number)[][]>;
  /**
   * The value that placed the hit, for each key of `orderBy`; without one, its score. Null where it
   * has none. A list gives its lowest value, or its highest in descending order. A date is in
   * milliseconds since 1970. A key that repeats another, or follows `_id`, is left out.
   */
  sort: (FieldValue | null)[];
  /** Present when `cursors` is asked for. Pass it as `after` or `before` to page from this hit. */
  cursor?: string;
  /** Present when `highlight` is asked for. */
  highlights?: Record<string, Highlight[]>;
}

export interface PageInfo {
  /** These two take only the nodes that answered into account. */
  hasNextPage: boolean;
  hasPreviousPage: boolean;
  startCursor: string | null;
  endCursor: string | null;
}

/** Counts shards or index partitions. A node that reports none, or fails, counts as one. */
export interface PartitionStatus {
  total: number;
  successful: number;
  failed: number;
  /** By node id. */
  errors: Record<string, string>;
}

export interface SearchResult extends QueryResult {
  /** The matches that can be paged through. `total` adds those of count-only nodes. */
  totalCount: number;
  /** Absent when `totalCount` is exact. Otherwise its upper bound, or null if it has none. */
  totalCountAtMost?: number | null;
  hits: Hit[];
  maxScore: number | null;
  tookMs: number;
  pageInfo: PageInfo;
  status: PartitionStatus;
}
