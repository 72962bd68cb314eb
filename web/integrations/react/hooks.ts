// Results as React state. Nothing is asked during rendering, so a server renders `loading`.
import { useCallback, useEffect, useMemo, useRef, useState } from 'react';
import type { CallOptions, FieldInfo, QueryRequest, QueryResult } from '../../types/counts.js';
import type { Federation } from '../../client/federation.js';
import type { AskedAggregations, RequestWith, ResultWith } from '../../types/inference.js';
import type { SearchRequest, SearchResult } from '../../types/search.js';
import { createStore, type Store, type StoreState } from '../../client/store.js';
import { useFederation } from './provider.js';

export interface HookState<Result> extends Omit<StoreState<unknown, Result>, 'request'> {
  /** Runs the request again. Answers that are cached are used again. */
  refresh: () => void;
}

type Hook<Request, Result> = <const Asked extends AskedAggregations = string[]>(
  request?: RequestWith<Request, Asked> | null,
) => HookState<NoInfer<ResultWith<Result, Asked>>>;

type Run<Request, Result> = (
  federation: Federation,
  request: Request,
  options: CallOptions<Result>,
) => Promise<Result>;

interface Keyed<Request> {
  key: string;
  request: Request;
}

const keyOf = (request: unknown) =>
  JSON.stringify(request, (_, value: unknown) =>
    typeof value === 'bigint' ? String(value) : value,
  );

function useResult<Request, Result>(
  run: Run<Request, Result>,
  request: Request | null,
): HookState<Result> {
  const { federation: provided, error } = useFederation();
  const isOn = request !== null;
  const federation = isOn ? provided : undefined;
  const key = keyOf(request);
  const store = useRef<Store<Keyed<Request>, Result> | undefined>(undefined);
  const [held, setHeld] = useState<{
    federation: Federation;
    state: StoreState<Keyed<Request>, Result>;
  }>();

  useEffect(() => {
    if (!federation) return;
    const created = createStore(federation, (keyed: Keyed<Request>, options: CallOptions<Result>) =>
      run(federation, keyed.request, options),
    );
    created.subscribe((state) => setHeld({ federation, state }));
    store.current = created;
    return () => {
      created.close();
      setHeld(undefined);
    };
  }, [federation, run]);

  // The key stands for the request, which callers write out anew in each render.
  useEffect(() => {
    if (federation && request !== null) store.current?.set({ key, request });
  }, [federation, key]);

  const refresh = useCallback(() => store.current?.refresh(), []);

  return useMemo(() => {
    const state = held?.federation === federation ? held?.state : undefined;
    if (state?.request?.key === key) {
      const { result, previous, error, loading } = state;
      return { result, previous, error, loading, refresh };
    }
    // This render comes before the effect: what is held answers an earlier request.
    const previous = state?.result ?? state?.previous;
    return { result: undefined, previous, error, loading: isOn && error === undefined, refresh };
  }, [held, federation, key, error, isOn, refresh]);
}

const runQuery: Run<QueryRequest, QueryResult> = (federation, request, options) =>
  federation.query(request, options);
const runSearch: Run<SearchRequest, SearchResult> = (federation, request, options) =>
  federation.search(request, options);
const runFields: Run<true, FieldInfo[]> = (federation, _, options) => federation.fields(options);

/** Counts that fill in as nodes answer. A new request cancels the last; null asks nothing. */
export const useQuery = ((request: QueryRequest | null = {}) =>
  useResult(runQuery, request)) as Hook<QueryRequest, QueryResult>;

/** The same for a page of hits. */
export const useSearch = ((request: SearchRequest | null = {}) =>
  useResult(runSearch, request)) as Hook<SearchRequest, SearchResult>;

export const useFields = (): HookState<FieldInfo[]> => useResult(runFields, true);
