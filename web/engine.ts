// Hosts one instance of the engine: gives it a clock, a timer and a network, and turns its runs
// into promises.
import { Alarm } from './alarm.js';
import type { Bridge, Page } from './bridge.js';
import type { CallOptions } from './counts.js';
import { loadEdition } from './edition.js';
import { CrosstallyError, messageOf, type ErrorCode } from './errors.js';
import { ExternalNodes } from './external-nodes.js';
import type { FederationOptions, NodeInfo, NodeSettings } from './network.js';
import { hasXhr, pageOrigin, platform } from './platform.js';
import { toJson } from './to-json.js';
import { Channel, Fault, sendByFetch, type Fetch, type Outgoing } from './transport.js';
import { unpack } from './unpack.js';
import { instantiate } from './wasm-module.js';

interface PendingRun {
  resolve(result: unknown): void;
  reject(cause: unknown): void;
  onUpdate: ((snapshot: never) => void) | undefined;
}

interface Description {
  error?: string;
  nodes: (NodeInfo & { settings?: NodeSettings })[];
  replyLimit: number;
}

// Keeps the caller's code, which may call us, out of the engine's stack.
const later = (task: () => unknown) => void Promise.resolve().then(task);

export class Engine {
  nodes: NodeInfo[] = [];
  settings: (NodeSettings | undefined)[] = [];
  readonly externals: ExternalNodes;

  readonly #options: FederationOptions;
  readonly #fetch: Fetch;
  readonly #runs = new Map<number, PendingRun>();
  readonly #requests = new Map<number, AbortController>();
  #bridge: Bridge | undefined;
  #ended: CrosstallyError | undefined;

  #replyLimit = 0;
  #lastRun = 0;
  readonly #alarm = new Alarm(() => this.enter((bridge, now) => bridge.wake(now)));

  private constructor(options: FederationOptions) {
    this.#options = options;
    const { fetch: given } = options;
    this.#fetch = (url, init) => (given ?? fetch)(url, init);
    this.externals = new ExternalNodes(options, this.#fetch);
  }

  static async create(options: FederationOptions): Promise<Engine> {
    const engine = new Engine(options);
    const configuration = engine.#configuration();
    const exports = await instantiate(await loadEdition(options), (cause) => {
      engine.#trap(cause);
    });
    engine.#bridge = new exports.Bridge(engine.#page());
    const { error, nodes, replyLimit } = JSON.parse(
      engine.#bridge.configure(configuration),
    ) as Description;
    if (error) throw new CrosstallyError('invalid_config', error);
    for (const { settings, ...node } of nodes) {
      engine.nodes.push(Object.freeze(node));
      engine.settings.push(settings);
    }
    Object.freeze(engine.nodes);
    engine.#replyLimit = replyLimit;
    return engine;
  }

  run<Result>(
    operation: string,
    request: unknown,
    options: CallOptions<Result> = {},
  ): Promise<Result> {
    const { signal, onUpdate } = options;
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
      this.#runs.set(id, { resolve, reject, onUpdate });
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
    const caller = JSON.stringify({
      identity: typeof identity === 'function' ? await identity() : identity,
      permissions: typeof permissions === 'function' ? await permissions() : permissions,
      updates,
    });
    if (!this.#runs.has(id)) return;
    this.enter((bridge, now) => {
      bridge.start(id, operation, request, caller, now);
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
    for (const request of this.#requests.values()) request.abort();
    for (const run of this.#runs.values()) run.reject(this.#ended);
    this.#requests.clear();
    this.#runs.clear();
    this.externals.close();
  }

  #page(): Page {
    const decoder = new TextDecoder();
    const urls: string[] = [];
    let lastBody = '';
    return {
      ...platform,
      askHeaders: (run, node, refresh) => {
        later(() => this.#giveHeaders(run, node, refresh));
      },
      send: (ticket, channel, node, session, newUrl, newBody, secretsJson, cookies) => {
        if (newUrl) urls[node] = decoder.decode(newUrl);
        if (newBody) lastBody = decoder.decode(newBody);
        const url = urls[node] ?? '';
        const body = lastBody;
        const controller = new AbortController();
        this.#requests.set(ticket, controller);
        const secrets = secretsJson
          ? (JSON.parse(secretsJson) as Record<string, string>)
          : undefined;
        const { signal } = controller;
        later(() =>
          this.#send(ticket, { channel, node, session, url, body, secrets, cookies, signal }),
        );
      },
      abort: (ticket) => {
        const controller = this.#requests.get(ticket);
        this.#requests.delete(ticket);
        later(() => controller?.abort());
      },
      landed: (ticket) => {
        later(() =>
          this.enter((bridge, now) => {
            bridge.receiveOwn(ticket, now);
          }),
        );
      },
      wakeAt: (time) => this.#alarm.set(time),
      publish: (id, isFinal, body, keys, numbers) => {
        const result = unpack(body, keys, numbers, this.nodes);
        if (isFinal) this.#take(id)?.resolve(result);
        else queueMicrotask(() => this.#runs.get(id)?.onUpdate?.(result as never));
      },
      reject: (id, code, message) => {
        this.#take(id)?.reject(new CrosstallyError(code as ErrorCode, message));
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
      request.channel === Channel.external && settings
        ? await this.externals.call(this.nodes[request.node]?.kind ?? '', settings, request)
        : await sendByFetch(this.#fetch, request, this.#replyLimit);
    if (!this.#requests.delete(ticket)) return;

    const { fault = Fault.none, status = 0, chunks = [], retryAfterMs = 0 } = incoming;
    const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    const fits = size <= this.#replyLimit;
    this.enter((bridge, now) => {
      const inbox = bridge.inbox(fits ? size : 0);
      let at = 0;
      for (const chunk of fits ? chunks : []) {
        inbox.set(chunk, at);
        at += chunk.length;
      }
      bridge.receive(ticket, fits ? fault : Fault.tooLarge, status, retryAfterMs, now);
    });
  }
}
