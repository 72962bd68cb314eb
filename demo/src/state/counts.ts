// The page's one query: the total, the open facets and the charts.
import { computed, effect, signal, untracked, type ReadonlySignal } from '@preact/signals';
import {
  createQueryStore,
  type AggregationOptions,
  type Federation,
  type FieldInfo,
  type QueryResult,
  type StoreState,
} from 'crosstally';
import { certaintyOfTotal, type Certainty } from '../words/figures.js';
import type { Address } from './address.js';
import { isNumeric } from './catalogue.js';

export const topValues = 8;

// Nodes that answer within this time of each other show together, so that lists do not flicker.
const gatheringMs = 150;

export interface Reading<Result> {
  /** While `certainty` is unknown this may be an earlier request's, fit only to hold the layout. */
  result?: Result;
  /** This request's nodes, once any has been heard from. */
  nodes?: QueryResult['nodes'];
  certainty: Certainty;
  loading: boolean;
  error?: unknown;
}

export function readingOf<Result extends Pick<QueryResult, 'complete' | 'nodes'>>(
  state: StoreState<unknown, Result>,
): Reading<Result> {
  const { result, previous, loading, error } = state;
  const certainty = result ? certaintyOfTotal(result) : 'unknown';
  const isBlank = loading && certainty === 'unknown';
  return {
    result: isBlank ? (previous ?? result) : result,
    nodes: result?.nodes,
    certainty,
    loading,
    error,
  };
}

export const optionsFor = (field: FieldInfo, top?: number): AggregationOptions =>
  isNumeric(field) ? { stats: true, histogram: true, byNode: true } : { top, byNode: true };

/** Returns a function that calls it off. */
function afterPaint(task: () => void): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const frame = requestAnimationFrame(() => (timer = setTimeout(task)));
  return () => {
    cancelAnimationFrame(frame);
    clearTimeout(timer);
  };
}

export function createCounts(
  federation: Federation,
  { scope }: Address,
  shown: ReadonlySignal<FieldInfo[]>,
): ReadonlySignal<Reading<QueryResult>> {
  const store = createQueryStore(federation);
  const state = signal(store.getSnapshot());
  // Opening a facet asks again, but leaves the whole answer for the same records true.
  const settled = signal<{ scope: object | undefined; result: QueryResult }>();
  let gathering: ReturnType<typeof setTimeout> | undefined;
  // The store still follows the last request, whose answers must not pass for the next one's.
  let isOutdated = false;
  store.subscribe((next) => {
    if (isOutdated) return;
    if (next.loading && next.result && gathering !== undefined) return;
    clearTimeout(gathering);
    gathering = next.loading && !next.result ? setTimeout(endGathering, gatheringMs) : undefined;
    if (next.result?.complete) settled.value = { scope: scope.peek(), result: next.result };
    state.value = next;
  });
  function endGathering() {
    gathering = undefined;
    state.value = store.getSnapshot();
  }
  federation.subscribe(() => (settled.value = undefined));

  const wanted = computed(() =>
    JSON.stringify(
      Object.fromEntries(shown.value.map((field) => [field.name, optionsFor(field, topValues)])),
    ),
  );
  const askedBefore = new Set<string>();
  effect(() => {
    if (!scope.value) return;
    const aggregations = JSON.parse(wanted.value) as Record<string, AggregationOptions>;
    const request = { ...scope.value, aggregations };
    const key = JSON.stringify(request);
    const ask = () => {
      isOutdated = false;
      askedBefore.add(key);
      store.set(request);
    };
    clearTimeout(gathering);
    const last = state.peek();
    // A cached answer or a refusal comes before the next frame, and a hidden page has no frames.
    if (askedBefore.has(key) || last.error !== undefined || document.hidden) return untracked(ask);

    // Sending to many nodes holds the page up, so the click is shown first.
    isOutdated = true;
    const previous = last.result ?? last.previous;
    state.value = { request, result: undefined, previous, error: undefined, loading: true };
    return afterPaint(ask);
  });

  return computed((): Reading<QueryResult> => {
    if (!scope.value) return { certainty: 'unknown', loading: false };
    if (!state.value.loading || settled.value?.scope !== scope.value) return readingOf(state.value);
    return readingOf({ ...state.value, result: settled.value.result });
  });
}
