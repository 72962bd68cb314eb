// Requests and results of `query` and `fields`.
import type { FieldDescription } from './dictionary.js';
import type { Sqon } from './sqon.js';

/** The key of records that have no value. */
export const MISSING = '__missing__';
/** The key of records on nodes that cannot count the field. */
export const NOT_AVAILABLE = '___aggregation_not_available___';

export type FieldType = 'keyword' | 'text' | 'boolean' | 'number' | 'date';

export interface FieldInfo extends FieldDescription {
  name: string;
  type: FieldType;
  /** The dictionary's, in their order. */
  values?: string[];
  /** The ids of the nodes that have it. */
  nodes: string[];
  /** The nodes on which it has another type than the dictionary's, or the network's. `cause` names the value that keeps a file from it. */
  conflicts?: { nodeId: string; type: FieldType; cause?: string }[];
}

export type CalendarInterval = 'day' | 'month' | 'year';

/** From `from`, up to but without `to`. Dates are ISO text or milliseconds since 1970. */
export interface Range {
  from?: number | string;
  to?: number | string;
}

export interface AggregationOptions {
  /** The field to count, if not the aggregation's name. One call can then count a field twice. */
  field?: string;
  /** Only these values, to the letter. One that no record has gets no bucket. */
  values?: (string | number | boolean)[];
  /** Only the commonest values. The sentinel buckets come in addition. */
  top?: number;
  /** Of the values' buckets: commonest first (the default), as the dictionary lists them, or by key. */
  order?: 'count' | 'dictionary' | 'key';
  /** Only values that hold this text, case aside. */
  contains?: string;
  byNode?: boolean;
  /** Count the distinct values in the network. */
  cardinality?: boolean;
  stats?: boolean;
  /** Percents from 0 to 100. */
  percentiles?: number[];
  histogram?: boolean | { interval?: number | CalendarInterval };
  ranges?: (Range & { key?: string })[];
  /** For each bucket. Three deep at most. */
  aggregations?: string[] | Record<string, AggregationOptions>;
}

export interface QueryRequest {
  /** One of the network's entities, to count in place of records. */
  count?: string | null;
  filters?: Sqon | null;
  aggregations?: string[] | Record<string, AggregationOptions>;
  /** Node ids. Absent or empty means all. */
  nodesFilter?: string[] | null;
  include_missing?: boolean;
  /** Whether aggregations heed the clauses on their own field. By default only summaries do. */
  aggregations_filter_themselves?: boolean;
}

/** Stands beside a count that may be higher. The count itself is one that the truth reaches. */
export interface UpperBound {
  /** Absent when the count is exact. Null when there is no bound, as when a node failed. */
  atMost?: number | null;
}

export type CauseCode =
  /** The node's status has this reason, or one of its answers failed for it. */
  | Exclude<Reason, 'excluded'>
  /** The node has not answered yet. Only in a snapshot. */
  | 'pending'
  /** The node hides or rounds small counts. */
  | 'masked'
  /** The node's answers contradict each other, also when asked again. */
  | 'inconsistent'
  /** The node's whole list of values could not be had. */
  | 'cut_list'
  /** The node holds values that it did not index, such as very long ones. */
  | 'unindexed'
  /** Several of the node's values map to one, and a record may hold more than one of them. */
  | 'overlap'
  /** The node holds numbers that it can measure but not list. */
  | 'unlisted_numbers'
  /** The field is an entity's id, and the node gives no records. */
  | 'withheld'
  /** The node could give only bounds for a number of entities. */
  | 'uncertain_entities'
  /** The node would have to count the entities of too many values, one by one. */
  | 'too_many_values'
  /** A record holds several numbers, and the node cannot rank them exactly. */
  | 'repeated_values'
  /** Some records hold a code for no value beside real numbers, which the node cannot measure apart. */
  | 'codes_in_lists';

export interface Certainty {
  exact: boolean;
  /** Why not. Absent when exact. */
  causes?: { code: CauseCode; nodeId: string }[];
}

export interface Bucket extends UpperBound {
  key: string;
  doc_count: number;
  /** By node id, for the nodes that have any. */
  byNode?: Record<string, number>;
  /** The `atMost` of each node whose share may be higher than `byNode` says. */
  byNodeAtMost?: Record<string, number | null>;
  /** The inner aggregations, of this bucket alone. */
  aggregations?: Record<string, Aggregation>;
}

export interface HistogramBucket extends Bucket {
  from: number;
  to: number;
  /** The ISO form of a date's key. */
  key_as_string?: string;
}

export interface Stats {
  /** Of values, which in a list field are more than records. */
  count: number;
  min: number | null;
  max: number | null;
  sum: number;
  avg: number | null;
}

export interface Percentile {
  percent: number;
  /** Null without values. */
  value: number | null;
  /** Present when the value is not certain. Null when there is no bound. */
  atLeast?: number | null;
  atMost?: number | null;
}

/** `exact` covers all its numbers and, with `top`, the choice of values. */
export interface Aggregation extends Certainty, UpperBound {
  /** The records or entities that it describes. `atMost` is about this. */
  total: number;
  buckets?: Bucket[];
  bucket_count?: number;
  /** The most that a value without a bucket can have, where only masking keeps it from the list. */
  hiddenAtMost?: number;
  cardinality?: number;
  stats?: Stats;
  percentiles?: Percentile[];
  /** With `byNode` beside `stats` or `percentiles`: by node id, for the nodes that can measure the field. */
  byNode?: Record<string, { stats?: Stats; percentiles?: Percentile[] }>;
  histogram?: { interval: number | CalendarInterval; buckets: HistogramBucket[] };
  /** `unbounded` marks a range with neither end, which holds every record that has a value. */
  ranges?: { buckets: (Bucket & Range & { unbounded?: true })[] };
  /** Beside stats, histogram and ranges: records without a value. */
  missing?: number;
  /** Beside stats, histogram and ranges: records on nodes that cannot count the field. */
  notAvailable?: number;
  /** Those two as buckets, where a histogram or ranges have inner aggregations. */
  sentinels?: Bucket[];
}

export type Reason =
  | 'timeout'
  | 'unreachable'
  | 'cors'
  | 'mixed_content'
  | 'insecure'
  | 'redirect'
  | 'credentials'
  | 'unauthorized'
  | 'forbidden'
  | 'http'
  | 'wrong_document_type'
  | 'rejected'
  | 'invalid_reply'
  | 'too_large'
  | 'unsupported'
  | 'invalid_config'
  | 'partial'
  | 'backed_off'
  | 'permissions'
  | 'excluded';

export interface NodeStatus extends UpperBound {
  nodeId: string;
  name: string;
  hits: number;
  /** `PENDING` shows only in `onUpdate`. */
  status: 'OK' | 'ERROR' | 'SKIPPED' | 'PENDING';
  /** A sentence, or empty. */
  errors: string;
  reason?: Reason;
  tookMs: number;
  /** The request's fields that this node lacks or cannot count. */
  missingFields: string[];
  /** When the node gave these numbers, in milliseconds since 1970. Absent if it gave none. */
  asOf?: number;
}

/** `exact` and `atMost` are about `total`. */
export interface QueryResult extends Certainty, UpperBound {
  total: number;
  /** The records whose match hangs on a field that their node lacks. */
  undecided: number;
  /** Every node answered in full, apart from those that `nodesFilter` left out. */
  complete: boolean;
  nodes: NodeStatus[];
  aggregations: Record<string, Aggregation>;
}

export interface CallOptions<Result> {
  /** Aborts the requests in flight, and rejects the call with the signal's reason. */
  signal?: AbortSignal;
  /** Gets a snapshot as nodes answer, while some are still at work. */
  onUpdate?: (snapshot: Result) => void;
}
