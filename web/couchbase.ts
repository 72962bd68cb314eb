// Couchbase's own search request and reply, across a federation's Couchbase nodes.
import { engines } from './engine/engine-of.js';
import { CrosstallyError } from './client/errors.js';
import type { Federation } from './client/federation.js';

export interface FtsNumericRange {
  name: string;
  min?: number;
  max?: number;
}

export interface FtsDateRange {
  name: string;
  start?: string;
  end?: string;
}

export interface FtsRequest {
  query: Record<string, unknown>;
  size?: number;
  from?: number;
  sort?: (string | { by: string; desc?: boolean; [setting: string]: unknown })[];
  /** A hit's `sort`, with its score in place of `"_score"`. */
  search_after?: string[];
  search_before?: string[];
  fields?: string[];
  highlight?: { style?: string; fields?: string[] };
  facets?: Record<
    string,
    {
      field: string;
      size: number;
      numeric_ranges?: FtsNumericRange[];
      date_ranges?: FtsDateRange[];
    }
  >;
  ctl?: { timeout?: number; [setting: string]: unknown };
  explain?: boolean;
  includeLocations?: boolean;
  score?: string;
  collections?: string[];
  /** Not Couchbase's: the ids of the nodes to ask. */
  nodesFilter?: string[];
}

export interface FtsHit {
  /** The node's id, then `/` and its partition. */
  index: string;
  id: string;
  score: number;
  /** Ends with the node's id if a hit of another node has the same values. */
  sort: string[];
  decoded_sort?: string[];
  fields?: Record<string, unknown>;
  /** HTML, as the node sent it. */
  fragments?: Record<string, string[]>;
  locations?: Record<string, unknown>;
  explanation?: unknown;
}

export interface FtsFacet {
  field: string;
  total: number;
  missing: number;
  other: number;
  terms?: { term: string; count: number }[] | null;
  numeric_ranges?: (FtsNumericRange & { count: number })[];
  date_ranges?: (FtsDateRange & { count: number })[];
  /** Not Couchbase's: a node cut its list, so the counts are lower bounds. */
  inexact?: true;
}

export interface FtsReply {
  /** The reply is complete only if `failed` is 0. Errors are by node id. */
  status: { total: number; failed: number; successful: number; errors?: Record<string, string> };
  hits: FtsHit[];
  total_hits: number;
  cost: number;
  max_score: number;
  /** In nanoseconds. */
  took: number;
  facets: Record<string, FtsFacet> | null;
}

export async function searchFts(
  federation: Federation,
  request: FtsRequest,
  { signal }: { signal?: AbortSignal } = {},
): Promise<FtsReply> {
  const engine = engines.get(federation);
  if (!engine?.nodes.some(({ kind }) => kind === 'couchbase')) {
    throw new CrosstallyError(
      'invalid_request',
      'searchFts needs a federation with a couchbase node.',
    );
  }
  return engine.run('fts', request, { signal }, (reply: FtsReply) => {
    const { status, hits, total_hits, cost, max_score, took, facets } = reply;
    return { status, hits, total_hits, cost, max_score, took, facets };
  });
}
