// The requests that JavaScript has in hand for the engine, by ticket.
import type { Incoming, Land, Outgoing } from './transport.js';

/** Keeps the caller's code, which may call us, out of the engine's stack. */
export const later = (task: () => unknown): void => void Promise.resolve().then(task);

export class Requests {
  readonly #open = new Map<number, AbortController>();
  #unsent: [ticket: number, request: Outgoing][] = [];

  /** `carry` calls `land` once. `deliver` is not called for a request that was aborted. */
  constructor(
    private readonly carry: (request: Outgoing, land: Land) => void,
    private readonly deliver: (ticket: number, incoming: Incoming) => void,
  ) {}

  send(ticket: number, request: Outgoing): void {
    this.#open.set(ticket, request.controller);
    if (this.#unsent.push([ticket, request]) === 1) later(this.#flush);
  }

  abort(ticket: number): void {
    const controller = this.#open.get(ticket);
    this.#open.delete(ticket);
    later(() => controller?.abort());
  }

  abortAll(): void {
    for (const controller of this.#open.values()) controller.abort();
    this.#open.clear();
  }

  readonly #flush = () => {
    const unsent = this.#unsent;
    this.#unsent = [];
    for (const [ticket, request] of unsent) {
      if (!this.#open.has(ticket)) continue;
      this.carry(request, (incoming) => {
        if (this.#open.delete(ticket)) this.deliver(ticket, incoming);
      });
    }
  };
}
