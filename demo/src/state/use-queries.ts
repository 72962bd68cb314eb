import { createQueryStore, type QueryRequest, type QueryResult } from 'crosstally';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { readingOf, type Reading } from './counts.js';
import { usePortal } from './portal.js';

/** Follows several requests that start together. A call has one filter, so each cohort needs its own. */
export function useQueries(requests: QueryRequest[]): Reading<QueryResult>[] {
  const { federation, reportNodes } = usePortal();
  const key = JSON.stringify(requests);
  const [state, setState] = useState({ key: '', readings: [] as Reading<QueryResult>[] });
  const asker = useRef(null);

  useLayoutEffect(() => {
    const stores = requests.map(() => createQueryStore(federation));
    const publish = () => {
      const readings = stores.map((store) => readingOf(store.getSnapshot()));
      setState({ key, readings });
      if (readings.some(({ loading }) => loading)) return;
      reportNodes(
        asker,
        readings.flatMap(({ nodes = [] }) => nodes),
      );
    };
    requests.forEach((request, i) => stores[i]?.set(request));
    for (const store of stores) store.subscribe(publish);
    publish();
    return () => {
      for (const store of stores) store.close();
      reportNodes(asker);
    };
  }, [key]);

  return state.key === key
    ? state.readings
    : requests.map(() => ({ isKnown: false, loading: true }));
}
