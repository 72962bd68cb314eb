import type { NodeStatus } from '../types/counts.js';
import { CrosstallyError } from './errors.js';

/** Gets the nodes whose status or reason has changed, and all nodes. At first, all have changed. */
export type HealthListener = (changed: NodeStatus[], nodes: NodeStatus[]) => void;

// A longer timer would fire at once.
const longestIntervalMs = 2 ** 31 - 1;

const hasEnded = (error: unknown) =>
  error instanceof CrosstallyError && (error.code === 'closed' || error.code === 'engine_failed');

/** Checks again and again until the signal aborts or the federation ends. */
export function watchHealth(
  check: () => Promise<NodeStatus[]>,
  listener: HealthListener,
  intervalMs: number,
  signal: AbortSignal,
): void {
  let last: NodeStatus[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  const round = async () => {
    // A check that the caller's own options reject would fail their queries too, and show there.
    const nodes = await check().catch((error: unknown) => (hasEnded(error) ? undefined : last));
    if (signal.aborted || !nodes) return;
    timer = setTimeout(() => void round(), Math.min(intervalMs, longestIntervalMs));
    const changed = nodes.filter(
      ({ status, reason }, i) => status !== last[i]?.status || reason !== last[i].reason,
    );
    last = nodes;
    if (changed.length > 0) listener(changed, nodes);
  };
  signal.addEventListener('abort', () => {
    clearTimeout(timer);
  });
  void round();
}
