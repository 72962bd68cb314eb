// The page's one query: the total, the facets and the charts. The numbers of one call describe one
// moment of each node, and those of two calls may not.
import { computed, effect, signal, untracked, type ReadonlySignal } from '@preact/signals';
import {
  createQueryStore,
  type AggregationOptions,
  type Federation,
  type QueryResult,
  type StoreState,
} from 'crosstally';
import { hasAnswered } from '../words/figures.js';
import type { Address } from './address.js';

// Nodes that answer within this time of each other show together, so that lists do not flicker.
const gatheringMs = 150;

export interface Reading<Result> {
  /** Unless `isKnown`, this may be an earlier request's: use it for layout, never for numbers. */
  result?: Result;
  /** This request's nodes, once any has been heard from. */
  nodes?: QueryResult['nodes'];
  /** Some node has answered this request, so `result` has numbers to show. */
  isKnown: boolean;
  loading: boolean;
  error?: unknown;
}

export function readingOf<Result extends Pick<QueryResult, 'complete' | 'nodes'>>(
  state: StoreState<unknown, Result>,
): Reading<Result> {
  const { result, previous, loading, error } = state;
  const isKnown = !!result && (result.complete || result.nodes.some(hasAnswered));
  const isBlank = loading && !isKnown;
  return {
    result: isBlank ? (previous ?? result) : result,
    nodes: result?.nodes,
    isKnown,
    loading,
    error,
  };
}

/** Runs the task once the page has been drawn. Returns a function that cancels it. */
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
  wanted: ReadonlySignal<Record<string, AggregationOptions>>,
): ReadonlySignal<Reading<QueryResult>> {
  const store = createQueryStore(federation);
  const state = signal(store.getSnapshot());
  // Opening a facet asks everything again. The last whole answer stays until the new one is whole.
  const settled = signal<{ scope: object | undefined; result: QueryResult }>();
  let gathering: ReturnType<typeof setTimeout> | undefined;
  // Set between a click and its request, while the store still delivers the old request's answers.
  let isOutdated = false;
  store.subscribe((next) => {
    if (isOutdated) return;
    if (next.loading && next.result && gathering !== undefined) return;
    clearTimeout(gathering);
    gathering = next.loading && !next.result ? setTimeout(endGathering, gatheringMs) : undefined;
    const isFirstWhole = next.result?.complete && settled.peek()?.scope !== scope.peek();
    if (next.result && (!next.loading || isFirstWhole)) {
      settled.value = { scope: scope.peek(), result: next.result };
    }
    state.value = next;
  });
  function endGathering() {
    gathering = undefined;
    state.value = store.getSnapshot();
  }
  federation.subscribe(() => (settled.value = undefined));

  // As text, so that the same aggregations in a new object ask nothing.
  const wantedText = computed(() => JSON.stringify(wanted.value));
  const askedBefore = new Set<string>();
  effect(() => {
    if (!scope.value) return;
    const aggregations = JSON.parse(wantedText.value) as Record<string, AggregationOptions>;
    const request = { ...scope.value, aggregations };
    const key = JSON.stringify(request);
    const ask = () => {
      isOutdated = false;
      askedBefore.add(key);
      store.set(request);
    };
    clearTimeout(gathering);
    const last = state.peek();
    // No need to wait for a paint: a cached answer or an error is instant, and a hidden page has none.
    if (askedBefore.has(key) || last.error !== undefined || document.hidden) return untracked(ask);

    // Sending to many nodes holds the page up, so the click is shown first.
    isOutdated = true;
    const previous = last.result ?? last.previous;
    state.value = { request, result: undefined, previous, error: undefined, loading: true };
    return afterPaint(ask);
  });

  return computed((): Reading<QueryResult> => {
    if (!scope.value) return { isKnown: false, loading: false };
    if (!state.value.loading || settled.value?.scope !== scope.value) return readingOf(state.value);
    return readingOf({ ...state.value, result: settled.value.result });
  });
}
