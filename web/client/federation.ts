import type {
  CallOptions,
  FieldInfo,
  NodeStatus,
  QueryRequest,
  QueryResult,
} from '../types/counts.js';
import { engines } from '../engine/engine-of.js';
import { Engine } from '../engine/engine.js';
import { CrosstallyError } from './errors.js';
import { inRequestOrder } from './request-order.js';
import { watchHealth, type HealthListener } from './health.js';
import type { Ask } from '../types/inference.js';
import type { EntityInfo, FederationOptions, NodeInfo } from '../types/network.js';
import type { SearchRequest, SearchResult } from '../types/search.js';
import type { Sqon } from '../types/sqon.js';

export interface Usage {
  /** The size of the engine's memory, which never shrinks. */
  memoryBytes: number;
  cacheBytes: number;
  /** Calls that have not settled. */
  queries: number;
  /** Requests in flight, or waiting to be retried. */
  requests: number;
}

export type NodeFilters = Record<string, Sqon | null>;

export interface Federation {
  /** Sorted by name. */
  readonly nodes: readonly NodeInfo[];
  readonly entities: readonly EntityInfo[];

  /** The union of the fields of the nodes that answer. Rejects, saying why, if none does. */
  fields(options?: CallOptions<FieldInfo[]>): Promise<FieldInfo[]>;
  query: Ask<QueryRequest, QueryResult>;
  /** A page of hits from the nodes that have `records: true`, with counts from all. */
  search: Ask<SearchRequest, SearchResult>;
  /**
   * By node id, the filter in each Arranger node's own names, values and units, with its fixed
   * `filter`. Null matches everything. A node that is down or cannot express the filter is absent.
   */
  nodeFilters(filters: Sqon | null, options?: { signal?: AbortSignal }): Promise<NodeFilters>;

  /** Asks every node for its total, whatever is cached or backed off. */
  health(options?: { signal?: AbortSignal }): Promise<NodeStatus[]>;
  /** Checks health every `intervalMs`, 30,000 by default. Returns a function that stops it. */
  watchHealth(listener: HealthListener, options?: { intervalMs?: number }): () => void;
  /** Ends the back-off of one node or all, so that the next query asks them. */
  retry(nodeId?: string): void;

  /**
   * Tells when earlier results may be out of date: a local index changed, `retry` was called, or
   * the cache was cleared, by `clearCache` or for a new `identity`. Returns a function that stops it.
   */
  subscribe(listener: (cause: 'data' | 'retry' | 'cleared') => void): () => void;
  usage(): Usage;
  /** Forgets all counts and discovered fields. */
  clearCache(): void;
  /** Aborts all requests, rejects pending calls and frees the engine. */
  close(): void;
}

type Listener = Parameters<Federation['subscribe']>[0];

/** Loads the engine and checks the configuration. No node is contacted until the first call. */
export async function createFederation<Own extends string = never>(
  options: FederationOptions<Own>,
): Promise<Federation> {
  const engine = await Engine.create({ ...options });
  const { nodes } = engine;
  const listeners = new Set<Listener>();
  const cleanups = new Set<() => void>();
  const announce = (cause: Parameters<Listener>[0]) => {
    for (const listener of [...listeners]) listener(cause);
  };
  engine.onNewUser = () => {
    announce('cleared');
  };
  const tell = (method: 'forget' | 'retry', node: number) =>
    engine.enter((bridge) => {
      bridge[method](node);
    });

  nodes.forEach(({ kind }, node) => {
    const unsubscribe = engine.externals.indexFor(kind, engine.settings[node])?.subscribe(() => {
      tell('forget', node);
      announce('data');
    });
    if (unsubscribe) cleanups.add(unsubscribe);
  });

  // The engine checks the request, and gives the members that `Ask` promises for it.
  const ask = (operation: string) => (request?: object, call?: CallOptions<never>) =>
    engine.run(operation, request, call, inRequestOrder<never>(request));

  const federation: Federation = {
    nodes,
    entities: engine.entities,

    fields: (call) =>
      engine.run('fields', {}, call, ({ fields }: { fields: FieldInfo[] }) => fields),
    query: ask('query'),
    search: ask('search'),
    nodeFilters(filters, call) {
      const convert = (report: { filters: NodeFilters }) => report.filters;
      return engine.run('sqon', { filters }, { signal: call?.signal }, convert);
    },
    health: (call) =>
      engine.run('health', {}, { signal: call?.signal }, (result: QueryResult) => result.nodes),

    watchHealth(listener, { intervalMs = 30_000 } = {}) {
      if (!(intervalMs > 0))
        throw new CrosstallyError('invalid_request', 'intervalMs must be above 0.');
      const controller = new AbortController();
      const { signal } = controller;
      const stop = () => {
        cleanups.delete(stop);
        controller.abort();
      };
      cleanups.add(stop);
      watchHealth(() => federation.health({ signal }), listener, intervalMs, signal);
      return stop;
    },

    retry(nodeId) {
      if (nodeId !== undefined && !nodes.some((node) => node.nodeId === nodeId)) {
        throw new CrosstallyError('invalid_request', `No node has the id "${nodeId}".`);
      }
      nodes.forEach((node, i) => {
        if (nodeId !== undefined && node.nodeId !== nodeId) return;
        if (engine.externals.files.dropIfDoubted(i)) tell('forget', i);
        tell('retry', i);
      });
      announce('retry');
    },

    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },

    usage: () =>
      JSON.parse(
        engine.enter((bridge) => bridge.usage()) ??
          '{"memoryBytes":0,"cacheBytes":0,"queries":0,"requests":0}',
      ) as Usage,

    clearCache() {
      nodes.forEach((_, node) => {
        tell('forget', node);
      });
      announce('cleared');
    },

    close() {
      for (const cleanup of [...cleanups]) cleanup();
      listeners.clear();
      engine.close();
    },
  };
  engines.set(federation, engine);
  return federation;
}
