// Nodes that answer in JavaScript: the caller's own kinds, local indexes and data files.
import { DataFiles } from './data-files.js';
import { messageOf } from '../client/errors.js';
import type {
  FederationOptions,
  KindContext,
  LocalNode,
  NodeKind,
  NodeSettings,
} from '../types/network.js';
import { withOwnSpellings } from './loose-terms.js';
import { readPlan, type TextAnswerer } from './plan-text.js';
import type { Answers, Plan } from '../types/plan.js';
import { Undelivered, type Fetch, type Incoming, type Outgoing } from './transport.js';

const localCapabilities: NodeKind['capabilities'] = {
  terms: true,
  numericTerms: true,
  numbers: true,
  percentiles: true,
  calendar: true,
  wholeText: true,
  pivots: true,
  entities: true,
  entityTerms: true,
  recordIds: true,
  text: true,
  hits: true,
  seek: true,
};

const encode = (value: Answers | object): Uint8Array[] => [
  value instanceof Uint8Array
    ? value
    : new TextEncoder().encode(typeof value === 'string' ? value : JSON.stringify(value)),
];

function incomingFor(cause: unknown): Incoming {
  if (cause instanceof Undelivered) return cause.incoming;
  const chunks = encode(messageOf(cause));
  const status: unknown = (cause as { status?: unknown } | undefined)?.status;
  return typeof status === 'number' && status >= 400
    ? { status, chunks }
    : { fault: 'thrown', chunks };
}

export class ExternalNodes {
  readonly indexes: LocalNode[];
  readonly #kinds: Record<string, NodeKind>;
  readonly files: DataFiles;

  constructor({ local, kinds }: FederationOptions, fetch: Fetch) {
    this.indexes = local ? [local].flat() : [];
    this.#kinds = kinds ?? {};
    this.files = new DataFiles(fetch);
  }

  /** What the engine must know of them to read the network. */
  describe(): { kinds: object; kindSettings: object; local: object[] } {
    const kinds = Object.entries(this.#kinds).map(
      ([name, kind]) => [name, kind.capabilities ?? {}] as const,
    );
    return {
      kinds: { ...Object.fromEntries(kinds), local: localCapabilities },
      kindSettings: Object.fromEntries(
        Object.entries(this.#kinds).map(([name, { settings }]) => [name, settings]),
      ),
      local: this.indexes.map(({ name, permissions }) => ({ name, permissions })),
    };
  }

  indexFor(kind: string, node: NodeSettings | undefined): LocalNode | undefined {
    if (kind !== 'local' || node?.dataUrl) return undefined;
    return this.indexes.find(({ name }) => name === node?.index);
  }

  async call(kindName: string, node: NodeSettings, request: Outgoing): Promise<Incoming> {
    const { body, secrets, controller } = request;
    try {
      const kind: NodeKind =
        this.#kinds[kindName] ??
        this.indexFor(kindName, node) ??
        (await this.files.indexFor(node, request));
      const context = {
        node: node as KindContext['node'],
        headers: secrets ?? {},
        signal: controller.signal,
      };
      if (!body) return { status: 200, chunks: encode(await kind.discover(context)) };
      const { fromText } = Reflect.get(kind, 'answer') as Partial<TextAnswerer>;
      if (fromText) return { status: 200, chunks: encode(await fromText(body, context.signal)) };
      const ask = (plan: Plan) => kind.answer(plan, context);
      const plan = readPlan(body);
      const reply = await ask(kindName in this.#kinds ? await withOwnSpellings(plan, ask) : plan);
      return { status: 200, chunks: encode(reply) };
    } catch (cause) {
      return incomingFor(cause);
    }
  }

  close(): void {
    this.files.close();
  }
}
