// The types of the Embind surface in wasm/binding.

export interface Bridge {
  configure(options: string): string;
  start(run: number, operation: string, request: string, caller: string, now: number): void;
  cancel(run: number, now: number): void;
  cancelAll(now: number): void;
  wake(now: number): void;
  forget(node: number): void;
  forgive(node: number): void;
  giveHeaders(run: number, node: number, hasHeaders: boolean, answer: string, now: number): void;
  inbox(size: number): Uint8Array;
  receive(ticket: number, fault: number, status: number, retryAfterMs: number, now: number): void;
  receiveOwn(ticket: number, now: number): void;
  usage(): string;
}

/** What the engine calls. None of these may call it back before they return. */
export interface Page {
  parseUrl(
    text: string,
  ): { href: string; origin: string; host: string; hasUserinfo: boolean } | undefined;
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
    secrets: string | undefined,
    cookies: boolean,
  ): void;
  abort(ticket: number): void;
  landed(ticket: number): void;
  leftOrigin(xhr: XMLHttpRequest, url: string): boolean;
  retryAfter(xhr: XMLHttpRequest): number;
  wakeAt(time: number): void;
  publish(
    run: number,
    isFinal: boolean,
    body: Uint8Array,
    keys: Uint8Array,
    numbers: Float64Array,
  ): void;
  reject(run: number, code: string, message: string): void;
}

export interface EngineExports {
  Bridge: new (page: Page) => Bridge;
}
