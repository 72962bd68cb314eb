import type { CallOptions, QueryRequest, QueryResult } from '../types/counts.js';
import type { Federation } from './federation.js';
import type { SearchRequest, SearchResult } from '../types/search.js';

export interface StoreState<Request, Result> {
  request: Request | undefined;
  /** Always of `request`: a snapshot while `loading`, and undefined until a node has answered. */
  result: Result | undefined;
  /** The last result of an earlier request, for showing as such while `result` is undefined. */
  previous: Result | undefined;
  error: unknown;
  loading: boolean;
}

/** Holds the result of the latest request. The methods need no `this`. */
export interface Store<Request, Result> {
  /** The same object until something changes. */
  getSnapshot: () => StoreState<Request, Result>;
  subscribe: (listener: (state: StoreState<Request, Result>) => void) => () => void;
  /** Starts a request and cancels the one before. */
  set: (request: Request) => void;
  refresh: () => void;
  close: () => void;
}

export function createStore<Request, Result>(
  federation: Federation,
  run: (request: Request, options: CallOptions<Result>) => Promise<Result>,
): Store<Request, Result> {
  type State = StoreState<Request, Result>;
  const listeners = new Set<(state: State) => void>();
  let state: State = {
    request: undefined,
    result: undefined,
    previous: undefined,
    error: undefined,
    loading: false,
  };
  let current: AbortController | undefined;
  let isClosed = false;

  const start = (request: Request | undefined, previous: Result | undefined) => {
    if (request === undefined || isClosed) return;
    const outdated = current;
    const controller = (current = new AbortController());
    const change = (changes: Partial<State>) => {
      if (controller !== current) return;
      state = { ...state, ...changes };
      for (const listener of [...listeners]) listener(state);
    };
    const onUpdate = (result: Result) => {
      change({ result });
    };
    run(request, { signal: controller.signal, onUpdate }).then(
      (result) => {
        change({ result, previous: undefined, loading: false });
      },
      (error: unknown) => {
        change({ error, result: undefined, previous: undefined, loading: false });
      },
    );
    // Only now, so that requests which the two have in common stay in flight.
    outdated?.abort();
    change({ request, result: undefined, previous, error: undefined, loading: true });
  };

  const refresh = () => {
    start(state.request, state.result ?? state.previous);
  };
  // The cache is cleared when the user changes, and the last user's counts must go with it.
  const unsubscribe = federation.subscribe((cause) => {
    if (cause === 'cleared') start(state.request, undefined);
    else refresh();
  });

  return {
    getSnapshot: () => state,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    set(request) {
      start(request, state.result ?? state.previous);
    },
    refresh,
    close() {
      isClosed = true;
      unsubscribe();
      listeners.clear();
      current?.abort();
      current = undefined;
    },
  };
}

/** A store of `query` results, which follows changes in local indexes by itself. */
export const createQueryStore = (federation: Federation): Store<QueryRequest, QueryResult> =>
  createStore(federation, (request: QueryRequest, options) => federation.query(request, options));

/** The same for `search`. */
export const createSearchStore = (federation: Federation): Store<SearchRequest, SearchResult> =>
  createStore(federation, (request: SearchRequest, options) => federation.search(request, options));
