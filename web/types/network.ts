// The configuration: network.json and the options around it.
import type { Answers, Plan } from './plan.js';
import type { Sqon } from './sqon.js';

export interface NodeSettings {
  displayName: string;
  /** Defaults to `displayName`. */
  nodeId?: string;
  /** `arranger` (the default), `opensearch`, `elasticsearch`, `couchbase`, `appsearch` or your own. */
  kind?: string;
  graphqlUrl?: string;
  documentType?: string;
  url?: string;
  index?: string;
  /** The headers that this node gets, in place of those in `remoteRequests`. */
  requests?: { headers?: string[] };
  /** `{ name: type }`, in place of discovery. */
  fields?: Record<string, string>;
  /** `{ networkName: nodeName }` */
  fieldMap?: Record<string, string>;
  /** `{ networkName: { nodeValue: networkValue } }` */
  valueMap?: Record<string, Record<string, string>>;
  /** Joins every request to this node. In the node's own names and values. */
  filter?: Sqon;
  /** Lets `search` ask this node for documents. */
  records?: boolean;
  /** Where `search` looks for text, in place of all fields of type `text`. Keywords may be named. */
  textFields?: string[];
  /** The node is skipped unless the caller's `permissions` hold all of these. */
  permissions?: string[];
  timeoutMs?: number;
  retries?: number;
  /** `include` sends cookies to another origin. */
  credentials?: string;
  /** False keeps filters out of URLs, at the price of a CORS preflight. */
  allowGet?: boolean;
  portalUrl?: string;
  /** Settings of the node's kind. */
  [setting: string]: unknown;
}

export interface Network {
  remoteNodes?: NodeSettings[];
  localNode?: NodeSettings & { dataUrl?: string; domain?: object; acceptDoubts?: boolean };
  remoteRequests?: { headers?: string[] };
}

export interface NodeInfo {
  nodeId: string;
  name: string;
  displayName: string;
  kind: string;
  records: boolean;
  url?: string;
  portalUrl?: string;
}

export type HeaderValues = Record<string, string | null | undefined> | Headers;

export type HeadersOption =
  | HeaderValues
  | ((
      node: NodeInfo,
      /** `refresh` is true when the node has just answered 401 to the last value. */
      context: { refresh: boolean },
    ) => HeaderValues | undefined | Promise<HeaderValues | undefined>);

export interface KindContext {
  /** The node's entry in the network. */
  node: NodeSettings;
  /** Those that the node lists. */
  headers: Record<string, string>;
  signal: AbortSignal;
}

/** A node kind written in JavaScript. An error with an HTTP `status` is treated as that status. */
export interface NodeKind {
  /** What it answers beyond `count`. Anything else shows as not available. */
  capabilities?: {
    terms?: boolean;
    /** `terms` on numbers and dates. */
    numericTerms?: boolean;
    /** `stats`, and `histogram` by `interval`. */
    numbers?: boolean;
    /** `histogram` by `calendar`. */
    calendar?: boolean;
    /** Probes with `text`, and sorting by `_score`. Without it, a search for text fails the node. */
    text?: boolean;
    /** The `hits` probe, which `records: true` needs. */
    hits?: boolean;
    /** `after` and `reverse` in a `hits` probe. Without it, paging goes by `offset`. */
    seek?: boolean;
  };
  discover(context: KindContext): Discovery | Promise<Discovery>;
  answer(plan: Plan, context: KindContext): Answers | Promise<Answers>;
}

export interface Discovery {
  /** `{ name: type }` */
  fields: Record<string, string>;
}

/** What the federation needs of an index from `crosstally/local`. */
export interface LocalNode {
  readonly name: string;
  readonly permissions: readonly string[];
  discover(): Discovery;
  answer(plan: Plan): Answers;
  subscribe(listener: () => void): () => void;
}

type PerQuery<Value> = Value | (() => Value | Promise<Value>);

export interface FederationOptions {
  /** Arranger's network.json, with or without its outer `network` key. */
  network?: Network | { network: Network } | NodeSettings[];
  headers?: HeadersOption;
  /** Replaces the built-in transport. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** How long each node may take over a query, retries included. 30,000 by default. */
  timeoutMs?: number;
  /** Further attempts after a transient failure. 2 by default. */
  retries?: number;
  /** By default 32 MiB, for 5 minutes. */
  cache?: boolean | { maxBytes?: number; maxAgeMs?: number };
  /** Names the user. Without it, nodes that may receive cookies are not cached. */
  identity?: PerQuery<string | null | undefined>;
  permissions?: PerQuery<string[]>;
  local?: LocalNode | LocalNode[];
  /** Node kinds of your own, by the name that a node's `kind` gives. */
  kinds?: Record<string, NodeKind>;
}
