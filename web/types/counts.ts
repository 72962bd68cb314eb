// Requests and results of `query` and `fields`.
import type { Sqon } from './sqon.js';

/** The key of records that have no value. */
export const MISSING = '__missing__';
/** The key of records on nodes that cannot count the field. */
export const NOT_AVAILABLE = '___aggregation_not_available___';

export type FieldType = 'keyword' | 'text' | 'boolean' | 'number' | 'date';

export interface FieldInfo {
  name: string;
  type: FieldType;
  /** The ids of the nodes that have it. */
  nodes: string[];
  /** The nodes on which it has another type. */
  conflicts?: { nodeId: string; type: FieldType }[];
}

export type CalendarInterval = 'day' | 'month' | 'year';

/** From `from`, up to but without `to`. Dates are ISO text or milliseconds since 1970. */
export interface Range {
  from?: number | string;
  to?: number | string;
}

export interface AggregationOptions {
  /** Only the commonest values. The sentinel buckets come in addition. */
  top?: number;
  /** Only values that hold this text, case aside. */
  contains?: string;
  byNode?: boolean;
  /** Count the distinct values in the network. */
  cardinality?: boolean;
  stats?: boolean;
  histogram?: boolean | { interval?: number | CalendarInterval };
  ranges?: (Range & { key?: string })[];
}

export interface QueryRequest {
  filters?: Sqon | null;
  aggregations?: string[] | Record<string, AggregationOptions>;
  /** Node ids. Absent or empty means all. */
  nodesFilter?: string[] | null;
  include_missing?: boolean;
  aggregations_filter_themselves?: boolean;
}

export interface Bucket {
  key: string;
  doc_count: number;
  /** By node id, for the nodes that have any. */
  byNode?: Record<string, number>;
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

export interface Aggregation {
  /** The numbers are those of one index holding all records. Never true while incomplete. */
  exact: boolean;
  buckets?: Bucket[];
  bucket_count?: number;
  cardinality?: number;
  stats?: Stats;
  histogram?: { interval: number | CalendarInterval; buckets: HistogramBucket[] };
  /** `unbounded` marks a range with neither end, which holds every record that has a value. */
  ranges?: { buckets: (Bucket & Range & { unbounded?: true })[] };
  /** Beside stats, histogram and ranges: records without a value. */
  missing?: number;
  /** Beside stats, histogram and ranges: records on nodes that cannot count the field. */
  notAvailable?: number;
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

export interface NodeStatus {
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
}

export interface QueryResult {
  total: number;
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
