// The types of the Embind surface in wasm/binding.
import type { Incoming, Outgoing } from '../transport/transport.js';

/** What the engine says of a request, beside its body. */
export type SentRequest = Omit<Outgoing, 'body' | 'controller'> & { ticket: number };

/** What the engine is told of a reply, beside its body. `date` is that of `Date.now()`. */
export type Arrival = Omit<Incoming, 'chunks'> & { date: number };

export interface Bridge {
  /** The engine's memory. */
  readonly HEAPU8: Uint8Array;
  page: Page;
  configure(options: string): string;
  start(run: number, operation: string, request: string, caller: string, now: number): void;
  cancel(run: number, now: number): void;
  cancelAll(now: number): void;
  wake(now: number): void;
  forget(node: number): void;
  retry(node: number): void;
  giveHeaders(run: number, node: number, hasHeaders: boolean, answer: string, now: number): void;
  /** Where in memory to put the body for `receive`. */
  inbox(size: number): number;
  /** `arrival` is the JSON of an `Arrival`. */
  receive(ticket: number, arrival: string, now: number): void;
  receiveXhr(ticket: number, date: number, now: number): void;
  usage(): string;
}

/**
 * What the engine calls. None of these may call it back before they return. The arrays are views of
 * its memory, and text is UTF-8.
 */
export interface Page {
  /** The JSON of `{href, origin, host, userinfo}`. */
  parseUrl(text: Uint8Array): string | undefined;
  askHeaders(run: number, node: number, refresh: boolean): void;
  /** `request` is the JSON of a `SentRequest`. */
  send(request: Uint8Array, body: Uint8Array | undefined): void;
  abort(ticket: number): void;
  canLimitXhr(): boolean;
  xhrEnded(ticket: number): void;
  retryAfter(xhr: XMLHttpRequest): number;
  wakeAt(time: number): void;
  publish(
    run: number,
    isFinal: boolean,
    body: Uint8Array,
    keys: Uint8Array | undefined,
    numbers: Float64Array,
  ): void;
  /** `error` is the JSON of `{code, message}`. */
  reject(run: number, error: Uint8Array): void;
}
