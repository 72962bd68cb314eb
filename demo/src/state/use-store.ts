import type { Federation, QueryResult, Store, StoreState } from 'crosstally';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { readingOf, type Reading } from './counts.js';
import { usePortal } from './portal.js';

/** Follows a request of one component's own. With no request, nothing is asked. */
export function useStore<Request, Result extends Pick<QueryResult, 'complete' | 'nodes'>>(
  create: (federation: Federation) => Store<Request, Result>,
  request: Request | undefined,
): Reading<Result> | undefined {
  const { federation, counts, reportNodes } = usePortal();
  const key = request && JSON.stringify(request);
  const isWanted = request !== undefined;
  const store = useMemo(() => (isWanted ? create(federation) : undefined), [isWanted]);
  const [, setState] = useState<StoreState<Request, Result>>();

  useLayoutEffect(() => {
    store?.subscribe(setState);
    return store?.close;
  }, [store]);
  useLayoutEffect(() => {
    if (request) store?.set(request);
  }, [key]);

  const reading = store && readingFor(key, store.getSnapshot());
  const asker = useRef(null);
  // While there is no request because the page is loading, the last one's failures still count.
  const { loading } = reading ?? counts.value;
  useLayoutEffect(() => {
    if (!loading) reportNodes(asker, reading?.nodes);
  }, [loading, reading?.nodes]);
  useLayoutEffect(() => () => reportNodes(asker), []);
  return reading;
}

function readingFor<Result extends Pick<QueryResult, 'complete' | 'nodes'>>(
  key: string | undefined,
  state: StoreState<unknown, Result>,
): Reading<Result> {
  if (JSON.stringify(state.request) === key) return readingOf(state);
  return { result: state.result ?? state.previous, isKnown: false, loading: true };
}
