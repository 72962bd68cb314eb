import type { FileOptions } from '../types/load.js';

export type LocalFieldType = 'keyword' | 'text' | 'boolean' | 'number' | 'date';

/** The search engines' names, such as `long` and `double`, are accepted too. */
type DeclaredTypes = Record<string, LocalFieldType | (string & {})>;

export interface Reference {
  /** The records' field that holds the id, or a list of ids, of what they refer to. */
  key: string;
  /** What to copy. Under the reference `company`, `name` becomes `company.name`. */
  fields: readonly string[] | DeclaredTypes;
  /** What events call it. By default the reference's name. */
  entity?: string;
  /** The field that identifies its rows in files and Debezium events. By default `id`. */
  id?: string;
}

export interface Domain {
  /** The name of the node, or of the index in OpenSearch. By default `local`. */
  index?: string;
  /** What events call the records. By default the same as `index`. */
  entity?: string;
  /** The field that identifies a record: by default `id`, if there is one. `false` numbers them. */
  id?: string | false;
  /** Fields that are not named here have their types inferred. */
  fields?: DeclaredTypes;
  references?: Record<string, Reference>;
  /** The unit of a declared date that events give as a number, without Debezium's schema. */
  eventDateUnits?: Record<
    string,
    'days' | 'seconds' | 'milliseconds' | 'microseconds' | 'nanoseconds'
  >;
  /** A federation skips the node unless its caller has all of these. */
  permissions?: readonly string[];
}

/** Records, or a file of them: as text, a Blob or bytes, or in Node as a `file:` URL. */
export type LoadSource = readonly object[] | string | Blob | ArrayBuffer | ArrayBufferView | URL;

export interface LoadOptions extends FileOptions {
  /** Counts bytes or characters of a file of text, and otherwise rows. */
  onProgress?: (progress: { loaded: number; total: number }) => void;
  signal?: AbortSignal;
}

export interface LoadReport {
  rows: number;
  /** How many of them took the place of earlier rows with the same ids, if any did. */
  replaced?: number;
  /** Title rows left out, declared fields that no record has, and near misses of inference. */
  warnings: string[];
  /** Those of the warnings that may mean a wrong count, if there are any. */
  doubts?: string[];
}

export interface DomainEvent {
  entity: string;
  id: string | number;
  /** A whole number. The highest wins, whenever it comes. */
  version: number | bigint | string;
  op: 'upsert' | 'delete';
  /** The whole row, for an upsert. */
  data?: object;
}

/** Ours or Debezium's: an object, its JSON as text or bytes, or a Kafka message that holds it. */
export type AnyEvent = DomainEvent | object | string | Uint8Array | null;

/** An `EventSource`, described here so that these types need none of the DOM's. */
export interface ServerEvents {
  readonly readyState: number;
  addEventListener(type: string, listener: (event: unknown) => void): void;
}

/** A stream may yield single events, or lists that are written together. */
export type Events = Iterable<AnyEvent> | AsyncIterable<AnyEvent | AnyEvent[]> | ServerEvents;

export interface EventFault {
  /** Its position among the events, from 0. */
  index: number;
  message: string;
  event: unknown;
}

export interface ApplyOptions {
  /** Hears of each bad event at once, which matters on a stream that never ends. */
  onError?: (fault: EventFault) => void;
  /** Stops listening. `apply` then resolves with what it has done. */
  signal?: AbortSignal;
}

export interface ApplyReport {
  /** Well-formed events, including repeated and outdated ones. */
  accepted: number;
  rejected: number;
  /** The first 1,000 that were rejected. */
  errors: EventFault[];
}

/** A change that an index should hold, and does not. */
export interface RefusedChange {
  entity?: string;
  /** With an id, the row's next change repairs it. */
  id?: string;
  /** The cause, and its cure. */
  message: string;
}

/** What takes files and events: a local index or an OpenSearch writer. */
export interface Feedable {
  readonly name: string;
  /** Adds rows, in place of loaded rows with the same ids. A faulty file changes nothing. */
  load(source: LoadSource, options?: LoadOptions): Promise<LoadReport>;
  /** Resolves when the events have ended and all can be seen. A bad one loses no other. */
  apply(events: Events, options?: ApplyOptions): Promise<ApplyReport>;
  /** Those that nothing has repaired yet. While there are any, the index's node is `partial`. */
  refusedChanges(): Promise<RefusedChange[]>;
  /** Your word that the index is right in spite of them. */
  forgetRefusedChanges(): Promise<void>;
  /** Frees the memory and stops listening to streams. */
  close(): void;
}
