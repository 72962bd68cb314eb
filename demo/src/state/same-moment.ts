// The records table is a call of its own, since its text and order must not affect the counts.
import type { NodeStatus, SearchResult } from 'crosstally';
import { useEffect, useRef } from 'preact/hooks';
import { hasAnswered } from '../words/figures.js';
import type { Reading } from './counts.js';
import { usePortal } from './portal.js';

// Two calls that start together are answered within this time of each other.
const togetherMs = 2000;
// A node that is being written to may never give two calls the same count.
const pauseMs = 10_000;

const isCertain = (node: NodeStatus) => hasAnswered(node) && node.atMost === undefined;

/** Asks for the table and the counts again, together, if a node may have changed between them. */
export function useSameMoment(table: Reading<SearchResult> | undefined): void {
  const { address, counts, federation } = usePortal();
  const page = counts.value;
  const { text, count } = address.choices.value;
  const last = useRef({ key: '', time: -Infinity });

  useEffect(() => {
    if (!table?.nodes || table.loading || !page.nodes || page.loading) return;
    const isApart = table.nodes.some((listed, i) => {
      const counted = page.nodes?.[i];
      if (!counted || !isCertain(listed) || !isCertain(counted)) return false;
      if (!text && !count) return listed.hits !== counted.hits;
      // Under a text or an entity the two counts differ anyway, so only their times can be compared.
      const gapMs = Math.abs((listed.asOf ?? 0) - (counted.asOf ?? 0));
      return federation.nodes[i]?.kind !== 'local' && gapMs > togetherMs;
    });
    const hits = [...table.nodes, ...page.nodes].map((node) => node.hits);
    const key = JSON.stringify([text, hits]);
    if (!isApart || key === last.current.key) return;
    const refresh = () => {
      last.current = { key, time: performance.now() };
      federation.clearCache();
    };
    const timer = setTimeout(refresh, Math.max(0, last.current.time + pauseMs - performance.now()));
    return () => clearTimeout(timer);
  }, [table?.nodes, table?.loading, page]);
}
