// The types of the Embind surface in wasm/binding.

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
  forgive(node: number): void;
  giveHeaders(run: number, node: number, hasHeaders: boolean, answer: string, now: number): void;
  /** Where in memory to put the body for `receive`. */
  inbox(size: number): number;
  receive(
    ticket: number,
    fault: number,
    status: number,
    size: number,
    retryAfterMs: number,
    now: number,
  ): void;
  receiveOwn(ticket: number, now: number): void;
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
  send(
    ticket: number,
    channel: number,
    node: number,
    session: number,
    /** Undefined when as in the node's last request. */
    url: Uint8Array | undefined,
    /** Undefined when as in the last request. */
    body: Uint8Array | undefined,
    secrets: Uint8Array | undefined,
    cookies: boolean,
  ): void;
  abort(ticket: number): void;
  canLimitXhr(): boolean;
  landed(ticket: number): void;
  leftOrigin(xhr: XMLHttpRequest, url: Uint8Array): boolean;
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
