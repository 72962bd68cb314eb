// The configuration: network.json and the options around it.
import type { DictionaryEntry, FieldSource, StoredValue } from './dictionary.js';
import type { Imported } from './imported.js';
import type { FileOptions } from './load.js';
import type { Answers, Plan } from './plan.js';
import type { Sqon } from './sqon.js';

/** Notes for people and other programs. They may stand beside any setting. */
export interface Annotations {
  $schema?: string;
  [note: `x-${string}`]: unknown;
}

/** A key that the node's kind does not read is refused. */
export interface NodeSettings extends Annotations {
  displayName: string;
  /** Defaults to `displayName`. */
  nodeId?: string;
  /** `arranger` (the default), `opensearch`, `elasticsearch`, `couchbase`, `appsearch`, `guppy`, `local` or your own. */
  kind?: string;
  graphqlUrl?: string;
  documentType?: string;
  url?: string;
  index?: string;
  /** The headers that this node gets, in place of those in `remoteRequests`. */
  requests?: { headers?: string[] };
  /** `{ name: type }`, in place of discovery. */
  fields?: Record<string, string>;
  /** `{ networkName: nodeName }`, or a number's name with its conversion. */
  fieldMap?: Record<string, string | (FieldSource & Annotations)>;
  /** `{ networkName: { nodeValue: networkValue } }`. Null means no value. */
  valueMap?: Record<string, Record<string, StoredValue | null>>;
  /** Joins every request to this node. In the node's own names and values. */
  filter?: Sqon;
  /** Lets `search` ask this node for documents. */
  records?: boolean;
  /** Where `search` looks for text, in place of all fields of type `text`. Keywords may be named. */
  textFields?: string[];
  /** Fields, by network name, in which no record holds more than one value. */
  singleValued?: string[];
  /** The entity that each of the node's records is, so that it needs no id. */
  documents?: string;
  /** How the node hides or rounds small counts. `rounding` is `nearest` or `up`. */
  masking?: { below?: number; shownAs?: number; roundTo?: number; rounding?: string };
  /** The node is skipped unless the caller's `permissions` hold all of these. */
  permissions?: string[];
  timeoutMs?: number;
  retries?: number;
  /** `include` sends cookies to another origin. */
  credentials?: string;
  /** False keeps filters out of URLs, at the price of a CORS preflight. */
  allowGet?: boolean;
  portalUrl?: string;
  /** `opensearch`, `appsearch`, `guppy`: the unique field that breaks ties between hits. */
  idField?: string;
  /** `couchbase`: with `scope`, for a scoped index. */
  bucket?: string;
  scope?: string;
  /** `appsearch`: the most records that the node gives in one page. */
  pageSize?: number;
  /** `appsearch`: the member of `Filter` that holds the clauses. */
  filterKey?: string;
  /** `appsearch`: the operator that negates `EQ`. */
  notOperator?: string;
  /** `appsearch`: the clause that searches for text. */
  textClause?: { field: string; op: string };
  /** `guppy`: the node's `missing_data_alias`, if it is not "no data". */
  missingLabel?: string;
  /** `local`: a file of records to load. */
  dataUrl?: string;
  /** `local`: describes the index that `dataUrl` is loaded into. */
  domain?: object;
  /** `local`: true once the doubtful rows of `dataUrl` have been checked. */
  acceptDoubts?: boolean;
  /** `local`: how to read the file of `dataUrl`. */
  load?: FileOptions & Annotations;
}

/** A node's entry. `Own` names the settings that kinds of your own declare. */
export type NodeEntry<Own extends string = never> = NodeSettings & Partial<Record<Own, unknown>>;

export interface Network<Own extends string = never> extends Annotations {
  /** The fields that the network offers, by name. Without it, those of all its nodes. */
  dictionary?: Record<string, DictionaryEntry & Annotations>;
  remoteNodes?: NodeEntry<Own>[];
  localNode?: NodeEntry<Own> & { catalogId?: string };
  remoteRequests?: { headers?: string[] };
  /** What a request can `count` besides records. `id` is the field that tells them apart. */
  entities?: Record<string, { id?: string; label?: string }>;
}

/** The content of network.json, with or without its outer `network` key. */
export type NetworkFile<Own extends string = never> =
  | NodeEntry<Own>[]
  | ((Network<Own> | ({ network: Network<Own> | NodeEntry<Own>[] } & Annotations)) & {
      portal?: object;
    });

export interface NodeInfo {
  nodeId: string;
  name: string;
  displayName: string;
  kind: string;
  records: boolean;
  url?: string;
  portalUrl?: string;
}

/** Something that a request can `count` besides records. */
export interface EntityInfo {
  name: string;
  /** The field that tells them apart. */
  id?: string;
  label?: string;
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
  node: NodeEntry<string>;
  /** Those that the node lists. */
  headers: Record<string, string>;
  signal: AbortSignal;
}

/** A node kind written in JavaScript. An error with an HTTP `status` is treated as that status. */
export interface NodeKind<Own extends string = string> {
  /** The keys that its nodes may have, beside `url`, `index` and those of every node. */
  settings?: readonly Own[];
  /** What it answers beyond `count`. Anything else shows as not available. */
  capabilities?: {
    terms?: boolean;
    /** `terms` on numbers and dates. */
    numericTerms?: boolean;
    /** `count` with an `entityId`. */
    entities?: boolean;
    /** `terms` with an `entityId`. */
    entityTerms?: boolean;
    /** Gives the values around the `percentiles` of a stats probe. */
    percentiles?: boolean;
    /** `stats`, and `histogram` by `interval`. */
    numbers?: boolean;
    /** `histogram` by `calendar`. */
    calendar?: boolean;
    /** Filters and `terms` on the whole values of `text` fields. */
    wholeText?: boolean;
    /** `sameChild` on fields that `discover` does not list under a `nested` one. */
    pivots?: boolean;
    /** Probes with `text`, and sorting by `_score`. Without it, a search for text fails the node. */
    text?: boolean;
    /** The `hits` probe, which `records: true` needs. */
    hits?: boolean;
    /** `terms` filters on the field `_id`, which stands for a hit's `id`. */
    recordIds?: boolean;
    /** `after` and `reverse` in a `hits` probe. Without it, paging goes by `offset`. */
    seek?: boolean;
  };
  discover(context: KindContext): Discovery | Promise<Discovery>;
  answer(plan: Plan, context: KindContext): Answers | Promise<Answers>;
}

export interface Discovery {
  /** `{ name: type }` */
  fields: Record<string, string>;
  /** Fields in which no record has a value. They take the type that other nodes give them. */
  empty?: string[];
  /** Keywords that a few values keep from being of another `type`, and the first such value. */
  nearMisses?: Record<string, { type: 'number' | 'date'; cause: string }>;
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

export interface FederationOptions<Own extends string = string> {
  /** network.json, parsed or as its text. Only in the text can a key written twice be noticed. */
  network?: NetworkFile<NoInfer<Own>> | Imported<NetworkFile> | string;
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
  kinds?: Record<string, NodeKind<Own>>;
}
