// Hosts one instance of the engine: gives it a clock, a timer and a network, and turns its runs
// into promises.
import { Alarm } from './alarm.js';
import type { Arrival, Bridge, Page, SentRequest } from './bridge.js';
import type { CallOptions } from '../types/counts.js';
import { CrosstallyError, messageOf, type ErrorCode } from '../client/errors.js';
import { checkEncoding } from '../transport/data-files.js';
import { ExternalNodes } from '../transport/external-nodes.js';
import type { EntityInfo, FederationOptions, NodeInfo, NodeSettings } from '../types/network.js';
import { PasswordDialogGuard } from '../transport/password-dialog.js';
import { hasXhr, pageOrigin, platform, withholdsCookies } from './platform.js';
import { decode } from './text.js';
import { toJson } from './to-json.js';
import { sendByFetch, type Fetch, type Incoming, type Outgoing } from '../transport/transport.js';
import { unpack } from './unpack.js';
import { instantiate } from './wasm-module.js';

interface PendingRun {
  convert(report: never): unknown;
  resolve(result: unknown): void;
  reject(cause: unknown): void;
  onUpdate: ((snapshot: never) => void) | undefined;
}

interface Description {
  error?: string;
  nodes: (NodeInfo & { settings?: NodeSettings })[];
  entities: EntityInfo[];
  replyLimit: number;
}

/** Keeps the caller's code, which may call us, out of the engine's stack. */
const later = (task: () => unknown): void => void Promise.resolve().then(task);

export class Engine {
  nodes: NodeInfo[] = [];
  entities: readonly EntityInfo[] = [];
  settings: (NodeSettings | undefined)[] = [];
  readonly externals: ExternalNodes;
  /** Called when `identity` gives another answer than it last did. */
  onNewUser: (() => void) | undefined;

  readonly #options: FederationOptions;
  readonly #dialogGuard: PasswordDialogGuard;
  readonly #runs = new Map<number, PendingRun>();
  /** By ticket, the requests that JavaScript has in hand. */
  readonly #requests = new Map<number, AbortController>();
  #bridge: Bridge | undefined;
  #ended: CrosstallyError | undefined;

  #replyLimit = 0;
  #lastRun = 0;
  #isAnnouncing = false;
  #lastUser: string | undefined;
  readonly #alarm = new Alarm(() => this.enter((bridge, now) => bridge.wake(now)));

  private constructor(options: FederationOptions) {
    this.#options = options;
    const { fetch: given } = options;
    const send: Fetch = (url, init) => (given ?? fetch)(url, init);
    this.#dialogGuard = new PasswordDialogGuard(send);
    this.externals = new ExternalNodes(options, send);
  }

  static async create(options: FederationOptions): Promise<Engine> {
    const engine = new Engine(options);
    const configuration = engine.#configuration();
    const { default: embedded } = await import('crosstally-modules/engine.js');
    const bridge = await instantiate(embedded, (cause) => {
      engine.#trap(cause);
    });
    bridge.page = engine.#page();
    engine.#bridge = bridge;
    const { error, nodes, entities, replyLimit } = JSON.parse(
      bridge.configure(configuration),
    ) as Description;
    if (error) throw new CrosstallyError('invalid_config', error);
    for (const { settings, ...node } of nodes) {
      if (settings && node.kind === 'local') checkEncoding(settings);
      engine.nodes.push(Object.freeze(node));
      engine.settings.push(settings);
    }
    Object.freeze(engine.nodes);
    engine.entities = Object.freeze(entities);
    engine.#replyLimit = replyLimit;
    return engine;
  }

  /** `convert` makes the result, and each snapshot, of the engine's report. */
  run<Result>(
    operation: string,
    request: unknown,
    options: CallOptions<Result> | undefined,
    convert: (report: never) => Result,
  ): Promise<Result> {
    const { signal, onUpdate } = options ?? {};
    const id = ++this.#lastRun;
    const cancel = () => {
      this.#take(id)?.reject(signal?.reason);
      this.enter((bridge, now) => {
        bridge.cancel(id, now);
      });
    };
    const result = new Promise<Result>((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      signal?.throwIfAborted();
      const json = toJson(request ?? {}, 'invalid_request', 'The request');
      this.#runs.set(id, { convert, resolve, reject, onUpdate });
      signal?.addEventListener('abort', cancel);
      this.#start(id, operation, json, !!onUpdate).catch((cause: unknown) =>
        this.#take(id)?.reject(cause),
      );
    });
    return signal
      ? result.finally(() => {
          signal.removeEventListener('abort', cancel);
        })
      : result;
  }

  /** Calls into the engine, unless it has ended. A trap ends it. */
  enter<Value>(call: (bridge: Bridge, now: number) => Value): Value | undefined {
    try {
      return this.#bridge && call(this.#bridge, performance.now());
    } catch (cause) {
      this.#trap(cause);
      return undefined;
    }
  }

  close(): void {
    this.enter((bridge, now) => {
      bridge.cancelAll(now);
    });
    this.#end(new CrosstallyError('closed', 'The federation is closed.'));
  }

  #configuration(): string {
    const { headers, fetch: given } = this.#options;
    if (given !== undefined && typeof given !== 'function') {
      throw new CrosstallyError('invalid_config', 'options.fetch must be a function.');
    }
    const host = {
      ...this.externals.describe(),
      hasHeaders: !!headers,
      canRefreshHeaders: typeof headers === 'function',
      origin: pageOrigin(),
      hasXhr: hasXhr() && !given,
      withholdsCookies: withholdsCookies(),
      seed: crypto.getRandomValues(new Uint32Array(1))[0],
    };
    // These stay in JavaScript.
    const kept = {
      headers: null,
      fetch: null,
      identity: null,
      permissions: null,
      local: null,
      kinds: null,
    };
    return toJson({ ...this.#options, ...kept, host }, 'invalid_config', 'The configuration');
  }

  async #start(id: number, operation: string, request: string, updates: boolean): Promise<void> {
    const { identity, permissions } = this.#options;
    // A store asks again for a new user. An identity that never repeats must not keep it doing so.
    const isEcho = this.#isAnnouncing;
    const user = typeof identity === 'function' ? await identity() : identity;
    const granted = typeof permissions === 'function' ? await permissions() : permissions;
    const caller = JSON.stringify({ identity: user, permissions: granted, updates });
    if (!this.#runs.has(id)) return;
    this.enter((bridge, now) => {
      bridge.start(id, operation, request, caller, now);
    });
    if (!isEcho) this.#noteUser(user ?? '');
  }

  #noteUser(user: string): void {
    const isNew = user !== (this.#lastUser ?? user);
    this.#lastUser = user;
    if (!isNew) return;
    later(() => {
      this.#isAnnouncing = true;
      try {
        this.onNewUser?.();
      } finally {
        this.#isAnnouncing = false;
      }
    });
  }

  #take(id: number): PendingRun | undefined {
    const run = this.#runs.get(id);
    this.#runs.delete(id);
    return run;
  }

  #trap(cause: unknown): void {
    const message = `The engine failed (${messageOf(cause)}): create a new federation.`;
    this.#end(new CrosstallyError('engine_failed', message, { cause }));
  }

  #end(error: CrosstallyError): void {
    this.#ended ??= error;
    this.#bridge = undefined;
    this.#alarm.stop();
    for (const controller of this.#requests.values()) controller.abort();
    this.#requests.clear();
    for (const run of this.#runs.values()) run.reject(this.#ended);
    this.#runs.clear();
    this.externals.close();
  }

  #page(): Page {
    return {
      ...platform,
      askHeaders: (run, node, refresh) => {
        later(() => this.#giveHeaders(run, node, refresh));
      },
      send: (json, body) => {
        const { ticket, ...sent } = JSON.parse(decode(json)) as SentRequest;
        const request = { ...sent, body: decode(body), controller: new AbortController() };
        this.#requests.set(ticket, request.controller);
        later(() => this.#send(ticket, request));
      },
      abort: (ticket) => {
        const controller = this.#requests.get(ticket);
        this.#requests.delete(ticket);
        later(() => controller?.abort());
      },
      xhrEnded: (ticket) => {
        later(() =>
          this.enter((bridge, now) => {
            bridge.receiveXhr(ticket, Date.now(), now);
          }),
        );
      },
      wakeAt: (time) => this.#alarm.set(time),
      publish: (id, isFinal, report, keys, numbers) => {
        const result = this.#runs
          .get(id)
          ?.convert(unpack(report, keys, numbers, this.nodes) as never);
        if (isFinal) this.#take(id)?.resolve(result);
        else queueMicrotask(() => this.#runs.get(id)?.onUpdate?.(result as never));
      },
      reject: (id, error) => {
        const { code, message } = JSON.parse(decode(error)) as { code: ErrorCode; message: string };
        this.#take(id)?.reject(new CrosstallyError(code, message));
      },
    };
  }

  async #giveHeaders(run: number, node: number, refresh: boolean): Promise<void> {
    const { headers } = this.#options;
    let hasHeaders = true;
    let answer: string;
    try {
      const given =
        typeof headers === 'function'
          ? await headers(this.nodes[node] as NodeInfo, { refresh })
          : headers;
      answer = JSON.stringify(given instanceof Headers ? Object.fromEntries(given) : (given ?? {}));
    } catch (cause) {
      hasHeaders = false;
      answer = messageOf(cause);
    }
    this.enter((bridge, now) => {
      bridge.giveHeaders(run, node, hasHeaders, answer, now);
    });
  }

  async #send(ticket: number, request: Outgoing): Promise<void> {
    if (!this.#requests.has(ticket)) return;
    const settings = this.settings[request.node];
    const incoming =
      request.channel === 'external' && settings
        ? await this.externals.call(this.nodes[request.node]?.kind ?? '', settings, request)
        : await sendByFetch(this.#dialogGuard.fetchFor(request), request, this.#replyLimit);
    if (this.#requests.delete(ticket)) this.#deliver(ticket, incoming);
  }

  #deliver(ticket: number, { chunks = [], ...rest }: Incoming): void {
    const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    if (size > this.#replyLimit) {
      this.#deliver(ticket, { fault: 'tooLarge' });
      return;
    }
    this.enter((bridge, now) => {
      let at = bridge.inbox(size);
      for (const chunk of chunks) {
        bridge.HEAPU8.set(chunk, at);
        at += chunk.length;
      }
      const arrival: Arrival = { ...rest, date: Date.now() };
      bridge.receive(ticket, JSON.stringify(arrival), now);
    });
  }
}
